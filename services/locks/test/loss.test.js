// Leases that end early, and a Redis that forgets or fails over.
import tap from 'tap';
import { LockLostError, LockReplicationError } from 'seckill/locks';
import { ask, roleOf } from '#dist/infra/redis/admin.js';
import { waitFor } from '../../../test-support/wait-for.js';
import { KINDS } from './support/kinds.js';
import { aborted, blockEventLoop, errorOf, rig, serverFor, within } from './support/rig.js';

const server = await serverFor(tap);
const fenceOf = (lock) => lock.run(({ fence }) => fence);
tap.setTimeout(180_000);

await tap.test(
  'a callback that blocks past its lease and throws gets LockLostError, caused by its error',
  async (t) => {
    const mine = await rig(t, server).locksBehindProxy({ watchdogMs: 300 });
    const cause = new Error('from the callback');
    for (const kind of ['lock', 'multiLock']) {
      const work = (handle) => {
        blockEventLoop(320);
        t.equal(handle.signal.aborted, true, 'before any timer could fire');
        // So that an answer that needed Redis would never come.
        if (kind === 'multiLock') mine.proxy.cutOff();
        throw cause;
      };
      const error = await within(1500, errorOf(KINDS[kind](mine, kind).run(work)));
      t.type(error, LockLostError);
      t.equal(error.cause, cause);
    }
  },
);

await tap.test('after Redis loses its keys and scripts, holders are told and fences still grow', async (t) => {
  const mine = await rig(t, server).locks({ watchdogMs: 900 });
  const locks = Object.entries(KINDS).map(([kind, make]) => make(mine, kind));
  const held = await Promise.all(locks.map((lock) => lock.acquire()));
  await mine.redis.pipeline().flushall().script('FLUSH').exec();
  for (const { signal } of held) await aborted(signal);
  t.same(await mine.redis.keys('*'), [], 'no renewal recreated anything');
  for (const [index, lock] of locks.entries()) t.ok((await fenceOf(lock)) > held[index].fence);
});

await tap.test('fences grow when the clock is behind the last one, as after a step back', async (t) => {
  const { locks, prefix } = rig(t, server);
  const mine = await locks();
  const ahead = (await fenceOf(mine.lock('a'))) + 3_600_000_000;
  await mine.redis.set(`${prefix}{lock:a}:fence`, ahead);
  const fences = await Promise.all(Array.from({ length: 5 }, () => fenceOf(mine.lock('a'))));
  t.same(
    [...fences.sort(), await fenceOf(mine.fairLock('a'))],
    [1, 2, 3, 4, 5, 6].map((step) => ahead + step),
  );
  t.ok((await mine.redis.pttl(`${prefix}{lock:a}:fence`)) > 3_600_000, 'kept until the clock has caught up');
});

await tap.test('every key expires, and their number does not grow with use', async (t) => {
  const { locks, prefix, queued } = rig(t, server);
  const mine = await locks();
  for (let round = 0; round < 20; round++) for (const make of Object.values(KINDS)) await fenceOf(make(mine, 'a'));
  await mine.readWriteLock('a').read.acquire();
  void errorOf(mine.lock('a').acquire());
  await queued('a', 1);
  const keys = await mine.redis.keys(`${prefix}*`);
  t.ok(keys.length < 16, keys.join());
  for (const key of keys) t.not(await mine.redis.pttl(key), -1, key);
});

async function nodesOf(replicated, role) {
  const nodes = replicated.processes('data');
  const roles = await Promise.all(nodes.map(({ url }) => roleOf(url)));
  return nodes.filter((_, index) => roles[index] === role);
}

tap.jobs = 2;
for (const mode of ['sentinel', 'cluster']) {
  tap.test(
    `${mode}: with waitReplicas a grant needs its replicas, and outlives its primary`,
    { timeout: 120_000 },
    async (t) => {
      const replicated = await serverFor(t, mode);
      const { locks, queued, prefix } = rig(t, replicated);
      const [careful, other, greedy] = [
        await locks({ waitReplicas: 2 }),
        await locks(),
        await locks({ waitReplicas: 3 }),
      ];

      t.type(await errorOf(greedy.lock('a').acquire({ leaseMs: 200 })), LockReplicationError);
      const held = await careful.lock('a').acquire({ leaseMs: 120_000, waitMs: 5000 });
      const holdsKey = ({ url }) => ask(url, 'KEYS', `${prefix}{lock:a}`).then((keys) => keys.length === 1);
      const withKey = async (role) => {
        const nodes = await nodesOf(replicated, role);
        const has = await Promise.all(nodes.map(holdsKey));
        return nodes.filter((_, index) => has[index]);
      };
      t.equal((await withKey('slave')).length, 2);

      const waiting = other.lock('a').acquire();
      await queued('a', 1);
      await (await withKey('master'))[0].kill();
      await waitFor('a new primary', async () => (await withKey('master')).length === 1, {
        timeoutMs: 60_000,
        everyMs: 200,
      });
      await waitFor('the client to find it', () => careful.lock('a').isLocked(), { timeoutMs: 60_000 });
      await held.release();
      t.ok((await waiting).fence > held.fence, 'the waiter waited through the failover');
    },
  );
}

tap.test(
  'forceUnlock takes the lock from its holder and not from the next, also when Redis lacks its script',
  async (t) => {
    const { locks } = rig(t, await serverFor(t));
    const lock = (await locks()).fairLock('a');
    await lock.run(() => {});
    const first = await lock.acquire();
    let next;
    first.signal.addEventListener('abort', () => {
      first.release().catch(() => {});
      next = lock.acquire();
    });
    t.equal(await lock.forceUnlock(), true);
    await next;
    t.equal(await (await locks()).lock('a').tryAcquire(), null);
  },
);
