import { CONTRACT } from './contract.js';
import { KINDS, rivalOf } from './kinds.js';
import { errorOf, promptly, rig, serverFor } from './rig.js';

/** Runs the contract over every kind of lock, with each of `clients`, and the latch and the cache beside it. */
export async function runContract(tap, mode, clients) {
  tap.setTimeout(180_000);
  const server = await serverFor(tap, mode);
  for (const [label, clientOptions] of Object.entries(clients)) {
    await tap.test(`${mode}, ${label}`, { timeout: 120_000 }, async (t) => {
      const { locks, queued } = rig(t, server, clientOptions);
      const [a, b, quick] = [await locks(), await locks(), await locks({ watchdogMs: 1200 })];
      t.jobs = 40;

      for (const [kind, make] of Object.entries(KINDS)) {
        for (const [promise, check] of Object.entries(CONTRACT)) {
          const name = `${kind}: ${promise}`;
          const makeRival = rivalOf(kind);
          const pair = { mine: make(a, name), rival: makeRival(b, name), queued: (count) => queued(name, count) };
          t.test(name, (t) => check(t, { ...pair, make, makeRival, a, b, quick, name }));
        }
      }

      t.test('a latch lets its waiter go at zero', async (t) => {
        await a.latch('start').set(1);
        t.match(await errorOf(b.latch('start').wait({ waitMs: 100 })), { name: 'LockTimeoutError' });
        const waiting = b.latch('start').wait();
        t.equal(await a.latch('start').countDown(), 0);
        await promptly(waiting);
      });

      t.test('one caller loads a cached value, until it is invalidated', async (t) => {
        let loads = 0;
        const read = (locks) => locks.cached('price', async () => ++loads, { ttlMs: 60_000 });
        t.same(await promptly(Promise.all([a, b, a, b].map(read))), [1, 1, 1, 1]);
        await a.invalidate('price');
        t.equal(await read(b), 2);
      });

      t.test('any text is a name', async (t) => {
        const names = ['}', '{}', '}{', 'a', 'a}:queue', 'a b\r\n', '买家😀', '__proto__'];
        const held = await a.multiLock(names).acquire();
        t.same(Object.keys(held.fences).sort(), names.toSorted());
        const waiting = Promise.all(names.map((name) => b.lock(name).run(() => name)));
        for (const name of names) await queued(name, 1);
        await held.release();
        t.same(await promptly(waiting), names);
      });
    });
  }
}
