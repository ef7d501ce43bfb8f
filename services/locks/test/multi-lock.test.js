import { setImmediate as nextTurn } from 'node:timers/promises';
import tap from 'tap';
import { LockLostError, LockTimeoutError } from 'seckill/locks';
import { aborted, errorOf, promptly, rig, serverFor, within } from './support/rig.js';

const [server, otherServer] = await Promise.all([serverFor(tap), serverFor(tap)]);
tap.jobs = 4;

/** Resolves to how often two holders were inside at once. */
async function overlapsOf(multiLocks) {
  let inside = 0;
  let overlaps = 0;
  const work = async () => {
    if (inside++ > 0) overlaps++;
    await nextTurn();
    inside--;
  };
  const visit = async (lock) => {
    for (let visits = 0; visits < 15; visits++) await lock.run(work);
  };
  await within(20_000, Promise.all(multiLocks.map(visit)));
  return overlaps;
}

tap.test('multi-locks taken in opposite orders do not deadlock', async (t) => {
  const { locks } = rig(t, server);
  const [a, b] = [await locks(), await locks()];
  t.equal(await overlapsOf([a.multiLock(['x', 'y', 'z']), b.multiLock(['z', 'y', 'x']), b.multiLock(['y', 'x'])]), 0);
});

tap.test('nor do locks of one name on two servers', async (t) => {
  const [here, there] = [rig(t, server), rig(t, otherServer)];
  const [a1, a2, b1, b2] = [await here.locks(), await there.locks(), await here.locks(), await there.locks()];
  t.equal(await overlapsOf([a1.multiLock(['x', a2.lock('x')]), b2.multiLock(['x', b1.lock('x')])]), 0);
});

tap.test('it excludes each single lock, and has a fence for each name', async (t) => {
  const { locks } = rig(t, server);
  const [a, b, elsewhere] = [await locks(), await locks(), await rig(t, otherServer).locks()];
  const before = await b.lock('y').run(({ fence }) => fence);
  const held = await a.multiLock(['y', 'x', 'y', elsewhere.fairLock('z')]).acquire();
  t.same(Object.keys(held.fences).sort(), ['x', 'y', 'z']);
  t.ok(held.fences.y > before);
  for (const single of [b.lock('x'), b.lock('y'), elsewhere.lock('z')]) t.equal(await single.tryAcquire(), null);
  t.equal(await a.lock('x').run(({ fence }) => fence, { owner: held.owner }), held.fences.x);
  await held.release();
  t.equal(await b.multiLock(['x', 'y', elsewhere.lock('z')]).isLocked(), false);
});

tap.test('one that fails holds nothing', async (t) => {
  const { locks, queued } = rig(t, server);
  const [a, b, broken] = [await locks(), await locks(), await locks()];
  const holdsNothing = async (how) => t.equal(await b.lock('x').isLocked(), false, how);
  await b.lock('y').acquire();

  t.equal(await a.multiLock(['x', 'y']).tryAcquire(), null);
  await holdsNothing('refused');
  t.type(await errorOf(a.multiLock(['x', 'y']).acquire({ waitMs: 100 })), LockTimeoutError);
  await holdsNothing('timed out');

  await queued('y', 0);
  const giveUp = new AbortController();
  const failure = errorOf(a.multiLock(['x', 'y']).acquire({ signal: giveUp.signal }));
  await queued('y', 1);
  giveUp.abort();
  t.equal(await failure, giveUp.signal.reason);
  await holdsNothing('aborted');

  broken.redis.disconnect();
  t.match((await errorOf(a.multiLock(['x', broken.lock('z')]).acquire())).message, /closed/);
  await holdsNothing('Redis failed');
});

tap.test('a fixed lease counts from when all members are held', async (t) => {
  const { locks } = rig(t, server);
  const [a, b] = [await locks(), await locks()];
  await b.lock('y').acquire({ leaseMs: 1500 });
  const held = await a.multiLock(['x', 'y']).acquire({ leaseMs: 1000 });
  t.equal(await b.lock('x').tryAcquire(), null);
  await aborted(held.signal);
  t.ok(await promptly(b.multiLock(['x', 'y']).acquire()));
});

tap.test('losing one member loses it, and its release still frees the others', async (t) => {
  const a = await rig(t, server).locks();
  const held = await a.multiLock(['x', 'y']).acquire();
  const { signal } = held;
  await a.lock('y').forceUnlock();
  t.match(signal.reason, { name: 'LockLostError', lockName: 'y' });
  t.type(await errorOf(held.release()), LockLostError);
  t.equal(await a.lock('x').isLocked(), false);
});
