// Who is served when, and what waiting costs.
import { getEventListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import tap from 'tap';
import { createLocks, LockLostError, LocksClosedError, LockUpgradeError } from 'seckill/locks';
import { waitFor } from '../../../test-support/wait-for.js';
import { errorOf, promptly, rig, serverFor, times } from './support/rig.js';

const server = await serverFor(tap);
tap.setTimeout(120_000);
tap.jobs = 8;

tap.test('a fair lock serves in order of arrival, however long the wait', async (t) => {
  const { locks, queued } = rig(t, server);
  const clients = [await locks(), await locks(), await locks()];
  const held = await clients[0].fairLock('a').acquire();
  const served = [];
  const waiting = [];
  for (let index = 0; index < 9; index++) {
    waiting.push(clients[index % 3].fairLock('a').run(() => served.push(index)));
    await queued('a', index + 1);
  }
  // Past the liveness period: places last only by being renewed.
  await sleep(4800);
  await promptly(queued('a', 9));
  const [, barger] = await Promise.all([held.release(), clients[0].fairLock('a').tryAcquire()]);
  t.equal(barger, null);
  await Promise.all(waiting);
  t.same(served, times(9, Number));
});

tap.test('waiters do not poll, and one subscriber serves every createLocks on a client', async (t) => {
  const { locks, locksBehindProxy, listening, prefix } = rig(t, server);
  const [far, near] = [await locksBehindProxy(), await locks()];
  const second = createLocks(far.redis, { prefix });
  const held = await Promise.all([near.lock('a'), near.fairLock('b'), near.semaphore('c', 1)].map((l) => l.acquire()));
  await near.latch('d').set(1);
  const waiting = [
    ...times(50, () => far.lock('a').run(() => {})),
    second.fairLock('b').run(() => {}),
    far.semaphore('c', 1).run(() => {}),
    second.latch('d').wait(),
  ];
  await Promise.all([
    listening('lock', 'a'),
    listening('lock', 'b'),
    listening('semaphore', 'c'),
    listening('latch', 'd'),
  ]);
  await sleep(300);
  const [before, startMs] = [far.proxy.scripts, performance.now()];
  await sleep(1500);
  const renewals = 3 * Math.ceil((performance.now() - startMs) / 2000);
  t.ok(far.proxy.scripts - before <= renewals + 4, 'at most a renewal of each place, and a look on subscribing');
  t.equal(far.proxy.connections(), 2);

  await Promise.all([...held.map((handle) => handle.release()), near.latch('d').countDown(), ...waiting]);
  await second.close();
  await waitFor('the subscriber to close', () => far.proxy.connections() === 1);
  t.equal(far.redis.status, 'ready');
});

tap.test("a waiter learns of a new holder's shorter lease", async (t) => {
  const { locks, queued } = rig(t, server);
  const [a, b] = [await locks(), await locks()];
  const held = await a.fairLock('a').acquire();
  const brief = a.fairLock('a').acquire({ leaseMs: 400 });
  await queued('a', 1);
  const last = b.fairLock('a').acquire();
  await queued('a', 2);
  await held.release();
  await brief;
  t.ok(await promptly(last));
});

tap.test('readers share, and a waiting writer goes before later readers', async (t) => {
  const { locks, queued } = rig(t, server);
  const [a, b] = [(await locks()).readWriteLock('a'), (await locks()).readWriteLock('a')];
  const first = [await a.read.acquire(), await b.read.acquire()];
  const order = [];
  const writing = b.write.run(() => order.push('writer'));
  await queued('a', 1);
  t.equal(await a.read.tryAcquire(), null);
  const later = times(40, () => a.read.acquire().then(() => order.push('reader')));
  await queued('a', 41);
  await Promise.all(first.map((handle) => handle.release()));
  await promptly(Promise.all([writing, ...later]));
  t.same(order, ['writer', ...times(40, () => 'reader')]);
});

tap.test('readers go ahead when the writer before them gives up', async (t) => {
  const { locks, queued } = rig(t, server);
  const [a, b] = [(await locks()).readWriteLock('a'), (await locks()).readWriteLock('a')];
  await a.read.acquire();
  const giveUp = new AbortController();
  const writing = errorOf(a.write.acquire({ signal: giveUp.signal }));
  await queued('a', 1);
  const reading = b.read.acquire();
  await queued('a', 2);
  giveUp.abort();
  t.ok(await promptly(Promise.all([reading, writing])));
});

tap.test("each reader has its own lease: one that lapses neither ends nor outlasts another's", async (t) => {
  const { read, write } = (await rig(t, server).locks()).readWriteLock('a');
  const lasting = await read.acquire();
  await read.acquire({ leaseMs: 400 });
  t.equal(await write.tryAcquire({ waitMs: 600 }), null);
  await lasting.release();
  t.ok(await write.tryAcquire());
});

tap.test('a reader cannot upgrade; a writer may read, and go on reading', async (t) => {
  const { locks, queued } = rig(t, server);
  const [a, b] = [(await locks()).readWriteLock('a'), (await locks()).readWriteLock('a')];
  await a.read.run(async ({ owner }) => t.type(await errorOf(a.write.acquire({ owner })), LockUpgradeError));

  const writing = await a.write.acquire();
  const next = b.write.acquire();
  await queued('a', 1);
  const reading = await a.read.tryAcquire({ owner: writing.owner });
  t.equal(reading.fence, writing.fence);
  await a.write.run(() => t.pass('and may still re-enter the write lock'), { owner: writing.owner });
  await writing.release();
  t.same([await a.write.isLocked(), await a.read.isLocked()], [false, true]);
  await reading.release();
  await promptly(next);
});

tap.test('a semaphore counts permits, and small requests do not starve a large one', async (t) => {
  const { locks, queued } = rig(t, server);
  const [a, b] = [(await locks()).semaphore('a', 5), (await locks()).semaphore('a', 5)];
  const three = await a.acquire({ permits: 3 });
  t.same([await a.availablePermits(), await a.isLocked()], [2, false]);
  t.equal(await b.tryAcquire({ permits: 3 }), null);
  t.type(await errorOf(a.acquire({ owner: three.owner, permits: 4 })), LockUpgradeError);

  const order = [];
  const large = b.run(() => order.push('large'), { permits: 5 });
  await queued('a', 1);
  const small = a.run(() => order.push('small'));
  await queued('a', 2);
  await three.release();
  await three.release();
  await promptly(Promise.all([large, small]));
  t.same(order, ['large', 'small']);
  t.equal(await a.availablePermits(), 5);
});

tap.test('lapsed permits come back while others are held, and a late release adds none', async (t) => {
  const semaphore = (await rig(t, server).locks()).semaphore('a', 3);
  await semaphore.acquire();
  const late = await semaphore.acquire({ permits: 2, leaseMs: 400 });
  await promptly(semaphore.acquire({ permits: 2 }));
  t.type(await errorOf(late.release()), LockLostError);
  t.equal(await semaphore.availablePermits(), 0);
});

tap.test('two calls with one owner share a grant, even when neither has it yet', async (t) => {
  const { locks, queued } = rig(t, server);
  const [a, b] = [await locks(), await locks()];
  const held = await b.lock('a').acquire({ owner: 'job' });
  const both = Promise.all(times(2, () => a.lock('a').acquire({ owner: 'job' })));
  await queued('a', 1);
  await held.release();
  const [first, second] = await promptly(both);
  t.equal(first.fence, second.fence);
  t.ok(first.fence > held.fence, 'an owner belongs to one createLocks');
});

tap.test('a latch lets every waiter go at zero, and not before', async (t) => {
  const { locks, listening } = rig(t, server);
  const [a, b] = [(await locks()).latch('a'), (await locks()).latch('a')];
  await a.wait({ waitMs: 0 });
  t.same([await a.countDown(), await a.set(0), await a.set(2), await b.set(9)], [0, true, true, false]);
  let gone = 0;
  const waiting = times(20, (index) => [a, b][index % 2].wait().then(() => gone++));
  await listening('latch', 'a', 2);
  t.same([await a.countDown(), await b.count(), gone], [1, 1, 0]);
  await b.countDown();
  await promptly(Promise.all(waiting));
  t.equal(await a.set(3), true);
  await a.open();
  await promptly(b.wait());
});

tap.test('one signal ends any number of waits, through one listener', async (t) => {
  const mine = await rig(t, server).locks();
  const held = await mine.lock('a').acquire();
  const giveUp = new AbortController();
  const failures = times(50, () => errorOf(mine.lock('a').acquire({ signal: giveUp.signal })));
  t.equal(getEventListeners(giveUp.signal, 'abort').length, 1);
  giveUp.abort();
  t.same([...new Set(await Promise.all(failures))], [giveUp.signal.reason]);
  await held.release();
  await promptly(mine.lock('a').acquire());
});

tap.test('close ends waits and tells holders, but frees a lock only at its release', async (t) => {
  const { locks, queued } = rig(t, server);
  const [mine, other] = [await locks(), await locks()];
  const held = await mine.lock('a').acquire();
  const failure = errorOf(mine.fairLock('a').acquire());
  await queued('a', 1);
  await mine.close();
  t.type(await failure, LocksClosedError);
  t.type(await errorOf(mine.lock('b').tryAcquire()), LocksClosedError);
  t.type(held.signal.reason, LockLostError);
  t.equal(await other.lock('a').tryAcquire(), null);
  t.type(await errorOf(held.release()), LockLostError);
  await promptly(other.lock('a').acquire());
});

tap.test('closing the client ends its waits', async (t) => {
  const { locks, listening } = rig(t, server);
  const mine = await locks();
  await mine.latch('a').set(1);
  const failure = errorOf(mine.latch('a').wait());
  await listening('latch', 'a');
  mine.redis.disconnect();
  t.match((await promptly(failure)).message, /closed/);
  await listening('latch', 'a', 0);
});

tap.test('a user who may not subscribe is told so', async (t) => {
  const mine = await rig(t, server).locks();
  await mine.redis.acl('SETUSER', 'deaf', 'on', '>secret', '~*', '+@all', 'resetchannels');
  const deaf = await rig(t, server).locks({}, { username: 'deaf', password: 'secret' });
  await deaf.latch('a').set(1);
  t.match((await errorOf(deaf.latch('a').wait())).message, /NOPERM/);
});
