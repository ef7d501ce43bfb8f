// A lock passing between callers in one process.
import tap from 'tap';
import { LockLostError } from 'seckill/locks';
import { waitFor } from '../../../test-support/wait-for.js';
import { blockEventLoop, errorOf, promptly, rig, serverFor } from './support/rig.js';

const server = await serverFor(tap);

/** Has `lock` granted to a caller with one follower for each of `optionsList`, so that it may be handed off. */
async function lineUp({ locks, queued }, lock, optionsList, firstOptions) {
  const blocker = await (await locks()).lock('a').acquire();
  const opener = lock.run(() => {});
  await queued('a', 1);
  const first = lock.acquire(firstOptions);
  const followers = optionsList.map((options) => lock.acquire(options));
  await Promise.all([blocker.release(), opener]);
  return { first: await first, followers };
}

tap.test('hand-offs save round trips, keep fences growing, and leave another process its turns', async (t) => {
  const { locksBehindProxy } = rig(t, server);
  const sides = [await locksBehindProxy(), await locksBehindProxy()];
  const grants = [];
  let switches = 0;
  const contend = async (side) => {
    while (switches < 40) {
      await sides[side].lock('a').run(({ fence }) => {
        if (grants.at(-1)?.side !== side) switches++;
        grants.push({ side, fence });
      });
    }
  };
  await Promise.all(Array.from({ length: 64 }, (_, index) => contend(index % 2)));

  t.ok(grants.every(({ fence }, index) => index === 0 || fence > grants[index - 1].fence));
  t.ok(sides[0].proxy.scripts + sides[1].proxy.scripts < grants.length / 2);
  // One grant serves 65. A side whose request is late misses a turn.
  const runs = grants
    .map(({ side }) => side)
    .join('')
    .match(/0+|1+/g)
    .map(({ length }) => length);
  t.ok(runs.toSorted((a, b) => a - b)[runs.length >> 1] <= 65, `runs of ${runs.join()}`);
});

tap.test('an uncontended lock takes two round trips', async (t) => {
  const mine = await rig(t, server).locksBehindProxy();
  for (let index = 0; index < 10; index++) await mine.lock('a').run(() => {});
  t.equal(mine.proxy.scripts, 20);
});

tap.test("an earlier holder's handle and owner have no power over the next holder", async (t) => {
  const tools = rig(t, server);
  const lock = (await tools.locks()).lock('a');
  const { first, followers } = await lineUp(tools, lock, [{}]);
  const { owner, signal } = first;
  await first.release();
  const next = await followers[0];
  t.not(next.owner, owner);
  await first.release();
  t.type(await errorOf(first.extend()), LockLostError);
  t.equal(await lock.tryAcquire({ owner }), null);
  t.equal((await lock.tryAcquire({ owner: next.owner })).fence, next.fence);

  await lock.forceUnlock();
  t.same([signal.aborted, next.signal.aborted], [false, true]);
});

tap.test('Redis records the fences that a grant may hand on, in case its clock steps back', async (t) => {
  const tools = rig(t, server);
  const mine = await tools.locks();
  const { first, followers } = await lineUp(tools, mine.lock('a'), [{}]);
  t.equal(Number(await mine.redis.get(`${tools.prefix}{lock:a}:fence`)), first.fence + 64);
  await Promise.all([first.release(), ...followers]);
});

tap.test('a caller with a fixed lease gets its own, and gives none away', async (t) => {
  const tools = rig(t, server);
  const mine = await tools.locks();
  const leaseLeftMs = () => mine.redis.pttl(`${tools.prefix}{lock:a}`);
  const { first, followers } = await lineUp(tools, mine.lock('a'), [{ leaseMs: 600_000 }, {}]);
  await first.release();
  const fixed = await followers[0];
  t.ok((await leaseLeftMs()) > 500_000);
  await fixed.release();
  await followers[1];
  t.ok((await leaseLeftMs()) <= 30_000);
});

tap.test('a lock that was lost is not handed on', async (t) => {
  const tools = rig(t, server);
  const lock = (await tools.locks({ watchdogMs: 600 })).lock('a');
  const { first, followers } = await lineUp(tools, lock, [{}]);
  blockEventLoop(650);
  t.type(await errorOf(first.release()), LockLostError);
  const next = await followers[0];
  t.ok(next.fence > first.fence + 64);
  await next.release();
});

tap.test('behind a long holder the next caller queues in Redis, and hears of a forceUnlock', async (t) => {
  const tools = rig(t, server);
  const { followers } = await lineUp(tools, (await tools.locks()).lock('a'), [{}]);
  await tools.queued('a', 1);
  await (await tools.locks()).lock('a').forceUnlock();
  t.ok(await promptly(followers[0]));
});

tap.test('a caller that leaves the line, at its front or in its middle, strands nobody', async (t) => {
  const { locks, queued } = rig(t, server);
  const lock = (await locks()).lock('a');
  const held = await (await locks()).lock('a').acquire();
  const giveUp = new AbortController();
  const { signal } = giveUp;
  let served = 0;
  const calls = [{ signal }, {}, { signal }, {}].map((options) => lock.run(() => served++, options).catch(() => {}));
  await queued('a', 1);
  giveUp.abort();
  await held.release();
  await promptly(Promise.all(calls));
  t.equal(served, 2);
  await waitFor('the lock to be free', async () => !(await lock.isLocked()));
});
