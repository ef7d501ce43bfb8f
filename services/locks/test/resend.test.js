// By default ioredis sends a command again if the connection broke before its reply. Redis has run it once already.
import tap from 'tap';
import { KINDS, rivalOf } from './support/kinds.js';
import { rig, serverFor } from './support/rig.js';

const server = await serverFor(tap);
tap.jobs = 8;

async function setUp(t, version) {
  const { locks, locksBehindProxy } = rig(t, server, { version });
  const far = await locksBehindProxy();
  /** Makes `call`'s first script run twice, with `between` in between. */
  async function twice(call, between) {
    const lost = far.proxy.loseReply();
    const result = call();
    await lost;
    await between?.();
    far.proxy.restore();
    return result;
  }
  return { far, near: await locks(), twice };
}

for (const version of [6, 5]) {
  for (const [kind, make] of Object.entries(KINDS)) {
    tap.test(`ioredis ${version}, ${kind}: acquire, re-entry, release and forceUnlock act once`, async (t) => {
      const { far, near, twice } = await setUp(t, version);
      const [mine, rival] = [make(far, 'a'), rivalOf(kind)(near, 'a')];

      const outer = await twice(() => mine.acquire());
      const inner = await twice(() => mine.acquire({ owner: outer.owner }));
      // An inner release sends nothing, so the command that is resent is the one behind it.
      t.equal(await twice(() => inner.release().then(() => mine.isLocked())), true);
      t.equal(await rival.tryAcquire(), null, 'the outer entry remains');

      let next;
      await twice(outer.release, async () => (next = await rival.acquire({ waitMs: 5000 }).catch(() => null)));
      await t.resolves(next.release(), "the release did not report a loss, nor free its successor's lock");

      await mine.acquire();
      const takeOver = async () => (next = await make(near, 'a').acquire({ waitMs: 5000 }));
      t.equal(await twice(() => mine.forceUnlock(), takeOver), true);
      await t.resolves(next.release());
    });
  }

  tap.test(`ioredis ${version}: a resent acquire takes its permits once`, async (t) => {
    const { far, twice } = await setUp(t, version);
    const semaphore = far.semaphore('a', 5);
    await semaphore.acquire();
    const held = await twice(() => semaphore.acquire({ permits: 2 }));
    t.equal(await semaphore.availablePermits(), 2);
    await twice(held.release);
    t.equal(await semaphore.availablePermits(), 4);
  });

  tap.test(`ioredis ${version}: a latch is set and counted down once`, async (t) => {
    const { far, near, twice } = await setUp(t, version);
    const [mine, theirs] = [far.latch('a'), near.latch('a')];
    t.equal(await twice(() => mine.set(3)), true);
    t.same(await twice(() => Promise.all([mine.countDown(), mine.countDown()])), [2, 1]);
    t.equal(
      await twice(
        () => mine.countDown(),
        () => theirs.set(7),
      ),
      0,
    );
    t.equal(await theirs.count(), 7, 'nor does it count against the next round');
  });

  tap.test(`ioredis ${version}: a caller whose miss is resent does not wait for itself`, async (t) => {
    const { far, twice } = await setUp(t, version);
    t.equal(await twice(() => far.cached('a', () => 1, { ttlMs: 1000, waitMs: 5000 })), 1);
  });
}
