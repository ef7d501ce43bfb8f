import tap from 'tap';
import { LockTimeoutError } from 'seckill/locks';
import { waitFor } from '../../../test-support/wait-for.js';
import { errorOf, gate, promptly, rig, serverFor } from './support/rig.js';

const server = await serverFor(tap);
const LONG = { ttlMs: 60_000 };
const neverLoad = () => Promise.reject(new Error('it should not have loaded'));
tap.jobs = 4;

/** Starts a load, and holds it until `finish(value)`. */
async function startLoad(locks, options = LONG) {
  const [started, finished] = [gate(), gate()];
  const result = locks.cached('key', () => (started.open(), finished.opened), options);
  await started.opened;
  return { result, finish: finished.open };
}

tap.test('on a miss one caller loads, however slowly, and each gets its own copy', async (t) => {
  const { locks } = rig(t, server);
  const [a, b] = [await locks({ watchdogMs: 900 }), await locks()];
  const load = await startLoad(a);
  const others = Array.from({ length: 200 }, (_, index) => [a, b][index % 2].cached('key', neverLoad, LONG));
  t.type(await errorOf(b.cached('key', neverLoad, { ...LONG, waitMs: 1200 })), LockTimeoutError);
  load.finish({ price: 5 });
  const values = await promptly(Promise.all([load.result, ...others]));
  t.same(values, Array(201).fill({ price: 5 }));
  t.equal(new Set(values).size, 201);
});

tap.test('a load that began before an invalidation is never stored, nor given to a later caller', async (t) => {
  const { locks } = rig(t, server);
  const [a, b] = [await locks(), await locks()];
  const stale = await startLoad(a);
  await b.invalidate('key');
  const fresh = await promptly(startLoad(a));
  stale.finish('stale');
  t.equal(await stale.result, 'stale');
  const later = b.cached('key', neverLoad, LONG);
  fresh.finish('fresh');
  t.same(await Promise.all([fresh.result, later, a.cached('key', neverLoad, LONG)]), ['fresh', 'fresh', 'fresh']);
});

tap.test('a stray copy of the request that began a load does not undo its invalidation', async (t) => {
  const { locks, locksBehindProxy, prefix } = rig(t, server);
  const [far, near] = [await locksBehindProxy(), await locks()];
  const stale = await startLoad(far);
  await near.invalidate('key');
  t.match(await near.redis.call(...far.proxy.lastScript()), ['load']);
  stale.finish('stale');
  await stale.result;
  await near.redis.del(`${prefix}{cache:key}`);
  t.equal(await near.cached('key', () => 'fresh', LONG), 'fresh');
});

tap.test('an invalidation lets a waiter load at once', async (t) => {
  const { locks, listening } = rig(t, server);
  const [a, b] = [await locks(), await locks()];
  const stale = await startLoad(a);
  const waiting = b.cached('key', () => 'fresh', LONG);
  await listening('cache', 'key');
  await a.invalidate('key');
  t.equal(await promptly(waiting), 'fresh');
  stale.finish('stale');
  await stale.result;
  t.equal(await a.cached('key', neverLoad, LONG), 'fresh');
});

tap.test("a failed load fails its process's callers, stores nothing, and lets another process try", async (t) => {
  const { locks, listening } = rig(t, server);
  const [a, b] = [await locks(), await locks()];
  const load = await startLoad(a);
  const failures = Promise.all([load.result, a.cached('key', neverLoad, LONG)].map(errorOf));
  const elsewhere = b.cached('key', () => 'second try', LONG);
  await Promise.all([listening('cache', 'key'), a.redis.ping()]);
  const failure = new Error('the database is down');
  load.finish(Promise.reject(failure));
  t.same(await failures, [failure, failure]);
  t.equal(await promptly(elsewhere), 'second try');
});

tap.test('a load goes on for the others when its own caller leaves', async (t) => {
  const a = await rig(t, server).locks();
  const giveUp = new AbortController();
  const load = await startLoad(a, { ...LONG, signal: giveUp.signal });
  giveUp.abort();
  t.equal(await errorOf(load.result), giveUp.signal.reason);
  const other = a.cached('key', neverLoad, LONG);
  load.finish(1);
  t.equal(await other, 1);
});

tap.test('a caller that leaves while being made the loader keeps nobody waiting', async (t) => {
  const { locks, locksBehindProxy } = rig(t, server);
  const far = await locksBehindProxy();
  const delayed = far.proxy.delayReply();
  t.type(await errorOf(far.cached('key', neverLoad, { ...LONG, waitMs: 50 })), LockTimeoutError);
  (await delayed)();
  t.equal(await promptly((await locks()).cached('key', () => 1, LONG)), 1);
});

tap.test('values are JSON, empty ones are cached too, and they expire', async (t) => {
  const a = await rig(t, server).locks();
  for (const [index, value] of [null, undefined, '', 0, false, '买家😀', [{ a: 1 }]].entries()) {
    t.strictSame(await a.cached(`key${index}`, () => value, LONG), value);
    t.strictSame(await a.cached(`key${index}`, neverLoad, LONG), value);
  }
  t.equal(await a.cached('date', () => new Date(0), LONG), '1970-01-01T00:00:00.000Z', 'a miss reads like a hit');
  t.type(await errorOf(a.cached('big', () => 1n, LONG)), TypeError);
  await a.cached('brief', () => 'old', { ttlMs: 50 });
  await waitFor('it to expire', async () => (await a.cached('brief', () => 'new', LONG)) === 'new');
});

tap.test('waitMs: 0 waits for no load, not even its own, which goes on', async (t) => {
  const locks = await rig(t, server).locks();
  const loaded = gate();
  const ask = () => locks.cached('key', () => loaded.opened, { ...LONG, waitMs: 0 });
  for (const who of ['the loader', 'a later caller']) t.type(await promptly(errorOf(ask())), LockTimeoutError, who);
  loaded.open('value');
  t.equal(await locks.cached('key', neverLoad, LONG), 'value');
});
