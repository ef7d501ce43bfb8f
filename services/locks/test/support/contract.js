// What every kind of lock promises. `mine` and `rival` are on different connections, and exclude each other.
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { LockLostError, LockTimeoutError } from 'seckill/locks';
import { aborted, errorOf, overdueTimers, promptly } from './rig.js';

export const CONTRACT = {
  async 'it keeps a rival out until it is released'(t, { mine, rival }) {
    t.equal(await mine.isLocked(), false);
    const held = await mine.tryAcquire();
    t.equal(await mine.isLocked(), true);
    t.equal(await rival.tryAcquire(), null);
    await held.release();
    t.equal(held.signal.aborted, false);
    t.equal(await mine.isLocked(), false);
    t.ok((await rival.tryAcquire()).fence > held.fence);
  },

  async 'run gives back the result or the error, and releases either way'(t, { mine }) {
    t.equal(await mine.run(() => 7), 7);
    const failure = new Error('from the callback');
    t.equal(await errorOf(mine.run(() => Promise.reject(failure))), failure);
    await (await mine.acquire())[Symbol.asyncDispose]();
    t.equal(await mine.isLocked(), false);
  },

  async 'under contention holders never overlap, and fences only grow'(t, { make, makeRival, a, b, name }) {
    const inside = new Set();
    const fences = [];
    let overlaps = 0;
    const visit = (lock, mayShare) =>
      lock.run(async ({ fence }) => {
        const visitor = { mayShare };
        if ([...inside].some((other) => !(other.mayShare && mayShare))) overlaps++;
        inside.add(visitor);
        if (!mayShare) fences.push(fence);
        await nextTurn();
        inside.delete(visitor);
      });
    const visitor = async (locks, made) => {
      for (let visits = 0; visits < 4; visits++) await visit(made(locks, name), made !== makeRival);
    };
    await Promise.all([a, a, a, b, b, b].flatMap((locks) => [visitor(locks, make), visitor(locks, makeRival)]));
    t.equal(overlaps, 0);
    t.same(
      fences,
      [...new Set(fences)].sort((x, y) => x - y),
    );
  },

  async 'a release wakes a waiter'(t, { mine, rival, queued }) {
    const held = await rival.acquire();
    const waiting = mine.acquire();
    await queued(1);
    await held.release();
    t.ok((await promptly(waiting)).fence > held.fence);
  },

  async 'a wait that times out or is aborted leaves the queue'(t, { mine, rival, queued }) {
    await rival.acquire();
    t.type(await errorOf(mine.acquire({ waitMs: 30 })), LockTimeoutError);
    t.equal(await mine.tryAcquire({ waitMs: 30 }), null);
    await promptly(queued(0));

    const giveUp = new AbortController();
    const failure = errorOf(mine.acquire({ signal: giveUp.signal }));
    await queued(1);
    giveUp.abort(new Error('the caller left'));
    t.equal(await failure, giveUp.signal.reason);
    t.equal(await errorOf(mine.tryAcquire({ signal: giveUp.signal })), giveUp.signal.reason);
    await promptly(queued(0));
  },

  async 'a fixed lease ends, wakes a waiter, and its late release frees nothing'(t, { mine, rival }) {
    const late = await mine.acquire({ leaseMs: 400 });
    const { signal } = late;
    const next = await promptly(rival.acquire());
    await overdueTimers();
    t.type(signal.reason, LockLostError, "the holder's signal was due before the next one got in");
    t.type(await errorOf(late.extend()), LockLostError);
    t.type(await errorOf(late.release()), LockLostError);
    t.equal(await mine.tryAcquire(), null);
    await next.release();
  },

  async 'extend lengthens a lease, and never shortens it'(t, { mine, rival }) {
    const held = await mine.acquire({ leaseMs: 900 });
    await held.extend(30_000);
    await held.extend(10);
    t.equal(await rival.tryAcquire({ waitMs: 1000 }), null);
    await held.release();
    t.type(await errorOf(held.extend()), LockLostError);
  },

  async 'the watchdog keeps it past its lease'(t, { make, quick, name, rival }) {
    const held = await make(quick, name).acquire();
    await sleep(1400);
    t.equal(await rival.tryAcquire(), null);
    await held.release();
  },

  async 'its owner re-enters past a waiter, with the same fence, until the last release'(t, { mine, rival, queued }) {
    const outer = await mine.acquire();
    const waiting = rival.acquire();
    await queued(1);
    const inner = await mine.tryAcquire({ owner: outer.owner });
    t.same([inner.fence, inner.owner], [outer.fence, outer.owner]);
    await outer.release();
    await outer.release();
    await inner.extend();
    await inner.release();
    await promptly(waiting);
    t.equal(await mine.tryAcquire({ owner: outer.owner }), null, 'an owner that has released is a stranger');
  },

  async 'a second release frees nothing'(t, { mine, rival }) {
    const first = await mine.acquire();
    await first.release();
    await mine.acquire();
    await first.release();
    t.equal(await rival.tryAcquire(), null);
  },

  async 'forceUnlock wakes a waiter, and the holder learns of it'(t, { make, quick, b, name, rival, queued }) {
    t.equal(await make(b, name).forceUnlock(), false);
    const held = await make(quick, name).acquire();
    const waiting = rival.acquire();
    await queued(1);
    t.equal(await make(b, name).forceUnlock(), true);
    const next = await promptly(waiting);
    await aborted(held.signal);
    t.type(await errorOf(held.release()), LockLostError);
    await next.release();
  },

  async 'a release finds out about a loss that nothing else has noticed'(t, { make, mine, b, name, rival }) {
    const held = await mine.acquire();
    await make(b, name).forceUnlock();
    const next = await rival.acquire();
    t.type(await errorOf(held.release()), LockLostError);
    t.equal(held.signal.aborted, true);
    await next.release();
  },
};
