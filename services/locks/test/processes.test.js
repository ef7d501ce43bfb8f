// Holders and waiters in other processes, killed or frozen.
import tap from 'tap';
import { EXCLUSIVE_KINDS, KINDS, rivalOf } from './support/kinds.js';
import { promptly, rig, serverFor, within } from './support/rig.js';
import { startActor } from './support/start-actor.js';

const server = await serverFor(tap);
const kinds = Object.keys(KINDS);
const WATCHDOG_MS = 1200;
/** The liveness period, and room for a busy machine. Two periods would be 9 s. */
const ONE_LIVENESS_PERIOD_MS = 6500;
tap.setTimeout(120_000);
tap.jobs = 4;

function setUp(t) {
  const tools = rig(t, server);
  return {
    ...tools,
    actor: (settings) => startActor(t, { url: server.url, prefix: tools.prefix, kinds, ...settings }),
  };
}

tap.test('a process with 100 fair waiters is killed: the next loses one liveness period in all', async (t) => {
  const { locks, actor, queued } = setUp(t);
  const lock = (await locks()).fairLock('fairLock');
  const held = await lock.acquire();
  const doomed = actor({ role: 'wait', kinds: ['fairLock'], count: 100 });
  await queued('fairLock', 100);
  const next = lock.acquire();
  await queued('fairLock', 101);
  doomed.signal('SIGKILL');
  await held.release();
  t.equal(await lock.tryAcquire(), null, 'their places are kept for a while');
  t.ok(await within(ONE_LIVENESS_PERIOD_MS, next));
});

tap.test('a dead waiting writer holds readers back for one liveness period', async (t) => {
  const { locks, actor, queued } = setUp(t);
  const { read } = (await locks()).readWriteLock('write');
  await read.acquire();
  const doomed = actor({ role: 'wait', kinds: ['write'], count: 1 });
  await queued('write', 1);
  doomed.signal('SIGKILL');
  t.equal(await read.tryAcquire(), null);
  t.ok(await within(ONE_LIVENESS_PERIOD_MS, read.acquire()));
});

tap.test("a killed holder's locks and permits come back when its lease ends", async (t) => {
  const { locks, actor, queued } = setUp(t);
  const mine = await locks();
  const holder = actor({ role: 'hold', watchdogMs: WATCHDOG_MS });
  await holder.said('held', kinds.length);
  const waiting = kinds.map((kind) => rivalOf(kind)(mine, kind).acquire());
  for (const kind of kinds) await queued(kind, 1);
  holder.signal('SIGKILL');
  t.equal((await within(WATCHDOG_MS + 1500, Promise.all(waiting))).length, kinds.length);
});

tap.test('a holder frozen past its lease learns of it, recreates nothing, and has the lower fence', async (t) => {
  const { locks, actor } = setUp(t);
  const mine = await locks();
  const holder = actor({ role: 'hold', watchdogMs: WATCHDOG_MS });
  const held = await holder.said('held', kinds.length);
  holder.signal('SIGSTOP');
  for (const { kind, fence } of held) {
    t.ok((await rivalOf(kind)(mine, kind).run((handle) => handle.fence)) > fence, `${kind}: the later fence is higher`);
  }
  holder.signal('SIGCONT');
  for (const { kind, error } of await holder.said('lost', kinds.length)) {
    t.equal(error, 'LockLostError', kind);
    t.equal(await KINDS[kind](mine, kind).isLocked(), false, kind);
  }
});

tap.test('a dead waiter of a lock or a semaphore is not waited for', async (t) => {
  const { locks, actor, queued } = setUp(t);
  const mine = await locks();
  const unfair = ['lock', 'semaphore'];
  const held = await Promise.all(unfair.map((kind) => KINDS[kind](mine, kind).acquire()));
  const doomed = actor({ role: 'wait', kinds: unfair, count: 1 });
  for (const kind of unfair) await queued(kind, 1);
  const waiting = unfair.map((kind) => KINDS[kind](mine, kind).acquire());
  for (const kind of unfair) await queued(kind, 2);
  doomed.signal('SIGKILL');
  await Promise.all(held.map((handle) => handle.release()));
  t.ok(await promptly(Promise.all(waiting)));
});

tap.test('a fair waiter frozen past its liveness period goes to the back, and is served', async (t) => {
  const { locks, actor, queued } = setUp(t);
  const lock = (await locks()).fairLock('fairLock');
  const held = await lock.acquire();
  const sleeper = actor({ role: 'hold', kinds: ['fairLock'] });
  await queued('fairLock', 1);
  sleeper.signal('SIGSTOP');
  await held.release();
  const overtaker = await lock.acquire();
  sleeper.signal('SIGCONT');
  await queued('fairLock', 1);
  await overtaker.release();
  t.ok((await sleeper.said('held'))[0].fence > overtaker.fence);
});

tap.test('when the loader of a cached value is killed, a waiter loads it', async (t) => {
  const { locks, actor, listening } = setUp(t);
  const loader = actor({ role: 'load', watchdogMs: WATCHDOG_MS });
  await loader.said('loading');
  const value = (await locks()).cached('key', () => 'mine', { ttlMs: 60_000 });
  await listening('cache', 'key');
  loader.signal('SIGKILL');
  t.equal(await within(WATCHDOG_MS + 1500, value), 'mine');
});

tap.test('two processes lose no update', async (t) => {
  const { client, actor, prefix } = setUp(t);
  const settings = { role: 'count', kinds: Object.keys(EXCLUSIVE_KINDS), count: 50 };
  await Promise.all([actor(settings), actor(settings)].map(({ said }) => said('counted')));
  const redis = await client();
  for (const kind of settings.kinds) t.equal(await redis.get(prefix + kind), '100', kind);
});

tap.test('after close() no timer or connection keeps a process alive, and no place is left', async (t) => {
  const { client, actor, prefix } = setUp(t);
  const closer = actor({ role: 'close', kinds: Object.keys(EXCLUSIVE_KINDS) });
  t.same((await closer.said('closed'))[0].errors, ['LocksClosedError']);
  t.same(await (await client()).keys(`${prefix}*:queue`), []);
  t.same(await within(4000, closer.exited), [0, null]);
});
