// Random callers of every kind on a few names, while their connections keep breaking. SEED=n repeats the choices.
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import tap from 'tap';
import { waitFor } from '../../../test-support/wait-for.js';
import { FAIL_FAST, rig, serverFor } from './support/rig.js';

const STORM_MS = 15_000;
const seed = Number(process.env.SEED ?? Date.now() % 2 ** 31);
const NAMES = ['x', 'y', 'z'];
const PERMITS = 3;

/** Each gives a lock, and what it takes: Infinity of a name is all of it. */
const WAYS = [
  (locks, name) => [locks.lock(name), { [name]: Infinity }],
  (locks, name) => [locks.lock(name), { [name]: Infinity }],
  (locks, name) => [locks.fairLock(name), { [name]: Infinity }],
  (locks, name) => [locks.readWriteLock(name).read, { [name]: 0 }],
  (locks, name) => [locks.multiLock([name, 'y']), { [name]: Infinity, y: Infinity }],
  (locks) => [locks.semaphore('pool', PERMITS), { pool: 1 }],
];

const calls = fc.sample(
  fc.record({
    way: fc.constantFrom(...WAYS),
    name: fc.constantFrom(...NAMES),
    waitMs: fc.constantFrom(0, 3, 50, 2000),
    leaseMs: fc.constantFrom(undefined, undefined, undefined, 20, 300),
    workMs: fc.constantFrom(0, 0, 0, 0, 1, 25),
    reenters: fc.boolean(),
  }),
  { seed, numRuns: 10_000 },
);

tap.setTimeout(120_000);
await tap.test(`holders never overlap, and nothing is left behind (seed ${seed})`, { timeout: 90_000 }, async (t) => {
  const { locksBehindProxy, client, prefix } = rig(t, await serverFor(t));
  const sides = [];
  for (const options of [{}, FAIL_FAST, { version: 5 }])
    sides.push(await locksBehindProxy({ watchdogMs: 300 }, options));
  const inside = new Set();
  const lastFence = {};
  const faults = [];
  const errors = new Set();
  let grants = 0;
  let next = 0;

  function enter(handle, takes) {
    if (handle.signal.aborted) return;
    grants++;
    for (const [name, amount] of Object.entries(takes)) {
      const others = [...inside].filter((other) => name in other.takes && !other.handle.signal.aborted);
      const total = others.reduce((sum, other) => sum + other.takes[name], amount);
      if (others.length > 0 && total > PERMITS) faults.push(`overlap on ${name}`);
      if (amount < Infinity) continue;
      const fence = handle.fences?.[name] ?? handle.fence;
      if (fence <= lastFence[name]) faults.push(`the fence of ${name} did not grow`);
      lastFence[name] = fence;
    }
  }

  const endMs = performance.now() + STORM_MS;
  async function keepCalling(locks) {
    while (performance.now() < endMs) {
      const { way, name, workMs, reenters, ...options } = calls[next++ % calls.length];
      const [lock, takes] = way(locks, name);
      const work = async (handle) => {
        const holder = { handle, takes };
        enter(handle, takes);
        inside.add(holder);
        try {
          if (reenters) await lock.run(() => {}, { owner: handle.owner, waitMs: 100 });
          if (workMs) await sleep(workMs);
        } finally {
          inside.delete(holder);
        }
      };
      await lock.run(work, options).catch((error) => sleep(1, errors.add(error.name)));
    }
  }

  async function keepBreaking({ proxy }, everyMs) {
    for (let cuts = 0; performance.now() < endMs; cuts++) {
      await sleep(everyMs);
      proxy.cutOff({ subscriberOnly: cuts % 3 === 0 });
      proxy.restore();
    }
  }

  await Promise.all(
    sides.flatMap((side, index) => [
      keepBreaking(side, 170 + 90 * index),
      ...Array.from({ length: 12 }, () => keepCalling(side)),
    ]),
  );
  t.same(faults, []);
  t.ok(grants > 100, `${grants} grants`);
  t.same(
    [...errors].filter((name) => !/^(Lock(Lost|Timeout)|MaxRetriesPerRequest|Abort)?Error$/.test(name)),
    [],
  );
  const redis = await client();
  const isLeftOver = (key) => !/:(fence|receipt:.*)$/.test(key);
  await t.resolves(waitFor('every lock to be free', async () => !(await redis.keys(`${prefix}*`)).some(isLeftOver)));
});
