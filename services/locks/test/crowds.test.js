// What many callers cost, in Redis and in memory.
import { getEventListeners } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import tap from 'tap';
import { errorOf, promptly, rig, serverFor, times } from './support/rig.js';

const server = await serverFor(tap);
tap.setTimeout(120_000);
setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

for (const [kind, lockOf] of Object.entries({
  fairLock: (locks) => locks.fairLock('a'),
  semaphore: (locks) => locks.semaphore('a', 1),
})) {
  tap.test(`${kind}: a crowd takes 1,000 places in Redis, and all who stay are served`, async (t) => {
    const { locks, queued } = rig(t, server);
    const lock = lockOf(await locks());
    const held = await lock.acquire();
    const leave = new AbortController();
    const served = [];
    const ask = (n) => lock.run(() => served.push(n), n % 2 ? { signal: leave.signal } : {});
    const crowd = Promise.allSettled(times(3000, ask));
    await queued('a', 1000);
    t.equal(await lock.tryAcquire(), null, 'one who only asks does not wait outside');
    leave.abort();
    await held.release();
    await crowd;
    const stayed = times(1500, (n) => 2 * n);
    t.strictSame(kind === 'fairLock' ? served : served.toSorted((a, b) => a - b), stayed);
    await promptly(lock.run(() => {}));
  });
}

tap.test('a writer reads at once, whatever crowd waits for it', async (t) => {
  const { locks, queued } = rig(t, server);
  const { read, write } = (await locks()).readWriteLock('a');
  const held = await write.acquire();
  const crowd = times(1100, () => read.run(() => {}));
  await queued('a', 1000);
  t.equal(await read.run(() => 'read', { owner: held.owner, waitMs: 15_000 }), 'read');
  await held.release();
  await Promise.all(crowd);
});

tap.test('a signal is let go of when its last wait ends, and heard again by the next', async (t) => {
  const lock = (await rig(t, server).locks()).lock('a');
  const stop = new AbortController();
  const { signal } = stop;
  await Promise.all(times(20, () => lock.run(() => {}, { signal })));
  t.equal(getEventListeners(signal, 'abort').length, 0);
  await lock.acquire();
  const waiting = errorOf(lock.acquire({ signal }));
  stop.abort();
  t.equal(await promptly(waiting), signal.reason);
});

tap.test('callers that gave up behind a standing waiter are forgotten', async (t) => {
  const { locks, queued } = rig(t, server);
  await (await locks()).lock('a').acquire();
  const lock = (await locks()).lock('a');
  lock.acquire().catch(() => {});
  await queued('a', 1);
  const timedOut = async () => new WeakRef(await errorOf(lock.acquire({ waitMs: 1 })));
  const errors = [];
  for (let round = 0; round < 10; round++) errors.push(...(await Promise.all(times(100, timedOut))));
  await nextTurn();
  collectGarbage();
  t.ok(errors.filter((error) => error.deref()).length < 10);
});
