// Replies that are late or lost, and connections that break, each at a chosen step.
import tap from 'tap';
import { LockLostError, LockTimeoutError } from 'seckill/locks';
import { waitFor } from '../../../test-support/wait-for.js';
import { KINDS, rivalOf } from './support/kinds.js';
import { aborted, errorOf, FAIL_FAST, gate, overdueTimers, promptly, rig, serverFor, within } from './support/rig.js';

const server = await serverFor(tap);
tap.setTimeout(120_000);
tap.jobs = 20;

function forEachKind(title, check, { options, clientOptions } = {}) {
  for (const [kind, make] of Object.entries(KINDS)) {
    tap.test(`${kind}: ${title}`, async (t) => {
      const { locks, locksBehindProxy, queued, listening } = rig(t, server);
      const [far, near] = [await locksBehindProxy(options, clientOptions), await locks()];
      await check(t, {
        redis: far.redis,
        proxy: far.proxy,
        mine: make(far, 'a'),
        rival: rivalOf(kind)(near, 'a'),
        observed: make(near, 'a'),
        queued: (count) => queued('a', count),
        listening: () => listening(kind === 'semaphore' ? kind : 'lock', 'a'),
      });
    });
  }
}

const freed = (lock) => promptly(waitFor('the lock to be free', async () => !(await lock.isLocked())));

tap.test('a renewal that fails is tried again inside the lease', async (t) => {
  const { locks, locksBehindProxy } = rig(t, server);
  const far = await locksBehindProxy({ watchdogMs: 1500 }, FAIL_FAST);
  const held = await far.lock('a').acquire();
  await far.proxy.loseReply();
  far.proxy.restore();
  t.equal(await (await locks()).lock('a').tryAcquire({ waitMs: 1800 }), null);
  await held.release();
});

tap.test('a wait that runs out during an outage names it as its cause', async (t) => {
  const { locks, locksBehindProxy, listening } = rig(t, server);
  const far = await locksBehindProxy({}, FAIL_FAST);
  await (await locks()).lock('a').acquire();
  const failure = errorOf(far.lock('a').acquire({ waitMs: 3000 }));
  await listening('lock', 'a');
  far.proxy.cutOff();
  t.match(await failure, { name: 'LockTimeoutError', cause: Error });
});

tap.test("a latch's waiter notices zero before its subscription, and while it reconnects", async (t) => {
  const { locks, locksBehindProxy, listening } = rig(t, server);
  const [far, near] = [await locksBehindProxy(), await locks()];
  await Promise.all([near.latch('early').set(1), near.latch('late').set(1)]);

  const delayed = far.proxy.delaySubscribe();
  const early = far.latch('early').wait();
  const subscribe = await delayed;
  await near.latch('early').countDown();
  subscribe();
  await t.resolves(promptly(early));

  const late = far.latch('late').wait();
  await listening('latch', 'late');
  far.proxy.cutOff({ subscriberOnly: true });
  await near.latch('late').countDown();
  await near.latch('late').set(5);
  far.proxy.restore();
  await t.resolves(promptly(late), 'even though the latch was set again');
});

tap.test('a waiter whose refusal arrives after the subscription and the message asks again', async (t) => {
  const { locks, locksBehindProxy, listening } = rig(t, server);
  const [far, near] = [await locksBehindProxy(), await locks()];
  await near.latch('a').set(1);
  await far.latch('a').count();
  const delayed = far.proxy.delayReply();
  const first = far.latch('a').wait();
  const deliver = await delayed;
  const second = far.latch('a').wait();
  deliver({ firstOnly: true });
  await listening('latch', 'a');
  await waitFor('the first waiter to have asked again', () => far.proxy.scripts === 4);
  await near.latch('a').countDown();
  await near.redis.ping();
  deliver();
  await t.resolves(promptly(Promise.all([first, second])));
});

tap.test("when a message is lost, the lease's end wakes one waiter, and each wakes the next", async (t) => {
  const { locks, locksBehindProxy } = rig(t, server);
  const [far, near] = [await locksBehindProxy(), await locks({ watchdogMs: 1200 })];
  const [started, loaded] = [gate(), gate()];
  const read = (side) => side.cached('a', () => (started.open(), loaded.opened), { ttlMs: 60_000 });
  const loading = read(near);
  await started.opened;
  const waiting = [read(far), read(far), read(far)];
  await waitFor('each to have asked again on subscribing', () => far.proxy.scripts >= 6);
  await far.redis.ping();
  far.proxy.muteSubscriber();
  loaded.open(1);
  t.same(await within(3000, Promise.all([loading, ...waiting])), [1, 1, 1, 1]);
});

tap.test('a subscriber that has gone silent is replaced', async (t) => {
  const { locks, locksBehindProxy, listening } = rig(t, server);
  const [far, near] = [await locksBehindProxy({}, { socketTimeout: 1000 }), await locks()];
  await near.latch('a').set(1);
  const waiting = far.latch('a').wait();
  await listening('latch', 'a');
  await waitFor('the waiter to have asked again', () => far.proxy.scripts === 2);
  await far.redis.ping();
  far.proxy.muteSubscriber();
  await near.latch('a').countDown();
  await t.resolves(within(15_000, waiting));
});

forEachKind('a grant on its way back to an aborted caller is released', async (t, { proxy, mine, observed }) => {
  const giveUp = new AbortController();
  const delayed = proxy.delayReply();
  const failure = errorOf(mine.acquire({ signal: giveUp.signal }));
  const deliver = await delayed;
  giveUp.abort();
  t.equal(await failure, giveUp.signal.reason);
  t.equal(await observed.isLocked(), true);
  deliver();
  await freed(observed);
});

forEachKind('a grant on its way back to a caller that timed out is released', async (t, { proxy, mine, observed }) => {
  const delayed = proxy.delayReply();
  t.type(await errorOf(mine.acquire({ waitMs: 100 })), LockTimeoutError);
  (await delayed)();
  await freed(observed);
});

forEachKind('a grant that arrives after its lease is not used', async (t, { proxy, mine, rival }) => {
  const delayed = proxy.delayReply();
  const asking = mine.acquire({ leaseMs: 800 });
  const deliver = await delayed;
  const next = await rival.acquire();
  deliver();
  t.equal(await Promise.race([asking, mine.tryAcquire({ waitMs: 100 })]), null);
  await next.release();
  t.ok((await asking).fence > next.fence);
});

forEachKind('a release between a refusal and the subscription is noticed', async (t, { proxy, mine, rival }) => {
  const held = await rival.acquire();
  const delayed = proxy.delaySubscribe();
  const waiting = mine.acquire();
  const subscribe = await delayed;
  await held.release();
  subscribe();
  t.ok(await promptly(waiting));
});

forEachKind('a message that overtakes a refusal is noticed', async (t, { proxy, mine, rival, listening, queued }) => {
  const held = await rival.acquire();
  await mine.tryAcquire({ waitMs: 500 });
  await Promise.all([listening(), queued(0)]);
  await mine.isLocked();
  const delayed = proxy.delayReply();
  const waiting = mine.acquire();
  const deliver = await delayed;
  await held.release();
  await rival.isLocked();
  deliver();
  t.ok(await promptly(waiting));
});

forEachKind('a release while the subscriber reconnects is noticed', async (t, { proxy, mine, rival, listening }) => {
  const held = await rival.acquire();
  const waiting = mine.acquire();
  await listening();
  proxy.cutOff({ subscriberOnly: true });
  await held.release();
  proxy.restore();
  t.ok(await promptly(waiting));
});

forEachKind(
  'a waiter rides out an outage, on a client that fails fast',
  async (t, { proxy, mine, rival, listening }) => {
    const held = await rival.acquire({ leaseMs: 1000 });
    const waiting = mine.acquire();
    await listening();
    proxy.cutOff();
    await aborted(held.signal);
    await rival.tryAcquire({ waitMs: 200, leaseMs: 300 });
    proxy.restore();
    t.ok(await within(5000, waiting));
  },
  { clientOptions: FAIL_FAST },
);

forEachKind(
  'cut off from Redis, a holder is told before a rival can enter',
  async (t, { proxy, mine, rival }) => {
    const held = await mine.acquire();
    const { signal } = held;
    proxy.cutOff();
    await rival.acquire();
    await overdueTimers();
    t.type(signal.reason, LockLostError);
    t.type(await promptly(errorOf(held.release())), LockLostError);
  },
  { options: { watchdogMs: 900 } },
);

forEachKind(
  'a failure of Redis is no LockLostError, and what it left behind is given back',
  async (t, { proxy, redis, mine, observed }) => {
    const reconnect = async () => {
      proxy.restore();
      await waitFor('the client to reconnect', () => redis.status === 'ready');
      await freed(observed);
    };
    void proxy.loseReply();
    t.match(await errorOf(mine.acquire()), { name: 'MaxRetriesPerRequestError' });
    t.equal(await observed.isLocked(), true);
    await reconnect();

    t.notOk((await errorOf(mine.run(() => proxy.cutOff()))) instanceof LockLostError);
    t.equal(await observed.isLocked(), true);
    await reconnect();
  },
  { clientOptions: FAIL_FAST },
);
