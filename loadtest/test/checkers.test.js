import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import t from 'tap';
import { checkers } from '#dist/loadtest/checkers/index.js';
import { numberOf } from '#dist/loadtest/history/history.js';
import { attemptList } from '#dist/loadtest/history/lists.js';
import { settleByOrders } from '#dist/loadtest/history/settle-by-orders.js';
import { nothingFound } from './support.js';

const won = (buyer, order, more) => ({ buyer, quantity: 1, sentMs: 0, outcome: 'won', order, ...more });
const refused = (buyer, code, more) => ({ buyer, quantity: 1, sentMs: 0, outcome: 'refused', code, ...more });
const unknown = (buyer, more) => ({ buyer, quantity: 1, sentMs: 0, outcome: 'unknown', code: 'no_reply', ...more });
const order = (buyer, number, more) => ({ buyer, order: number, quantity: 1, status: 'confirmed', ...more });

function check(total, attempts, orders, limitPerBuyer = null) {
  const found = Object.entries(checkers).map(([name, run]) => [name, run({ total, attempts, orders, limitPerBuyer })]);
  return {
    counts: Object.fromEntries(found.map(([name, { count }]) => [name, count])),
    evidence: found.flatMap(([, { evidence }]) => evidence),
  };
}

const finds = (counts, ...evidence) => ({ counts: { ...nothingFound, ...counts }, evidence });

t.test('a clean sell-out gives no finding', async (t) => {
  t.same(check(2, [won(1, 1), won(2, 2), refused(3, 'sold_out')], [order(1, 1), order(2, 2)], 1), finds({}));
});

t.test('one oversold unit is named', async (t) => {
  t.same(
    check(2, [won(1, 1), won(2, 2, { quantity: 2 })], [order(1, 1), order(2, 2, { quantity: 2 })]),
    finds({ oversold: 1 }, 'Order 2 of buyer-2 took unit 3 of 2.'),
  );
});

t.test('each unit past the total counts once, whether held or confirmed', async (t) => {
  const orders = [order(1, 1), order(2, 2, { status: 'held' }), order(3, 3)];
  t.same(check(1, [won(1, 1), won(2, 2), won(3, 3)], orders).counts, { ...nothingFound, oversold: 2 });
});

t.test('cancelled and expired orders hold no units', async (t) => {
  const orders = [
    order(1, 1, { status: 'cancelled' }),
    order(2, 2, { status: 'expired' }),
    order(3, 3, { status: 'held' }),
  ];
  t.same(check(1, [won(1, 1), won(2, 2), won(3, 3)], orders), finds({}));
});

t.test('one stranded unit is named', async (t) => {
  t.same(
    check(2, [won(1, 1), refused(2, 'sold_out')], [order(1, 1)]),
    finds({ undersold: 1 }, 'buyer-2 was told sold_out with 1 left.'),
  );
});

t.test('a unit that nobody was denied is not stranded', async (t) => {
  t.same(check(2, [won(1, 1), refused(2, 'busy')], [order(1, 1)]), finds({}));
  t.same(check(2, [won(1, 1), refused(1, 'sold_out')], [order(1, 1)], 1), finds({}), 'the buyer was at the limit');
});

t.test('sold_out is excused for two seconds after a cancel, and no longer', async (t) => {
  const toldAt = (sentMs) =>
    check(
      1,
      [won(1, 1, { closedAs: 'cancelled', closedMs: 1000 }), refused(2, 'sold_out', { sentMs })],
      [order(1, 1, { status: 'cancelled' })],
    ).counts.undersold;
  t.same([500, 2900, 3100].map(toldAt), [0, 0, 1]);
});

t.test('an excused sold_out does not excuse a later one', async (t) => {
  const cancelled = won(1, 1, { closedAs: 'cancelled', closedMs: 1000 });
  const told = [500, 9000, 600].map((sentMs, index) => refused(index + 2, 'sold_out', { sentMs }));
  t.same(
    check(1, [cancelled, ...told], [order(1, 1, { status: 'cancelled' })]),
    finds({ undersold: 1 }, 'buyer-3 was told sold_out with 1 left.'),
  );
});

t.test('an earlier confirmation does not make a unit that came back late a stranded one', async (t) => {
  const attempts = [
    won(1, 1, { closedAs: 'confirmed', closedMs: 0 }),
    won(2, 2, { closedAs: 'cancelled', closedMs: 9500 }),
    refused(3, 'sold_out', { sentMs: 9000 }),
  ];
  t.same(check(2, attempts, [order(1, 1), order(2, 2, { status: 'cancelled' })]), finds({}));
});

t.test('a cancel gives the buyer their allowance back', async (t) => {
  const [attempt, cancelled] = [
    won(1, 1, { closedAs: 'cancelled', closedMs: 0 }),
    order(1, 1, { status: 'cancelled' }),
  ];
  t.same(check(1, [attempt, won(1, 2)], [cancelled, order(1, 2)], 1), finds({}));
  t.same(
    check(1, [attempt, refused(1, 'sold_out', { sentMs: 9000 })], [cancelled], 1),
    finds({ undersold: 1 }, 'buyer-1 was told sold_out with 1 left.'),
  );
});

t.test('one lost order is named once, however often it was replayed', async (t) => {
  t.same(
    check(5, [won(1, 1, { key: 1 }), won(1, 1, { key: 1 })], []),
    finds({ lost: 1 }, 'Order 1 of buyer-1 was acknowledged, and is gone.'),
  );
});

t.test("an order is lost although its number went to another buyer's", async (t) => {
  t.same(check(5, [won(1, 1), won(2, 1)], [order(2, 1)]).counts, { ...nothingFound, lost: 1 });
});

t.test('a confirmation that did not last is lost', async (t) => {
  t.same(
    check(5, [won(1, 1, { closedAs: 'confirmed' })], [order(1, 1, { status: 'held' })]),
    finds({ lost: 1 }, 'Order 1 of buyer-1 was confirmed, and is held.'),
  );
});

t.test('a cancel that did not last is lost', async (t) => {
  t.same(
    check(5, [won(1, 1, { closedAs: 'cancelled' })], [order(1, 1, { status: 'held' })]),
    finds({ lost: 1 }, 'Order 1 of buyer-1 was cancelled, and is held.'),
  );
});

t.test("one buyer's win does not account for another's order of the same number", async (t) => {
  t.same(check(5, [won(1, 1)], [order(2, 1)]).counts, { ...nothingFound, lost: 1, duplicates: 1 });
});

t.test('the limit counts units, not orders', async (t) => {
  t.same(
    check(5, [won(1, 1, { quantity: 3 })], [order(1, 1, { quantity: 3 })], 2),
    finds({ duplicates: 1 }, 'Order 1 of buyer-1 is beyond the limit of 2.'),
  );
});

t.test('each kind of duplicate is named, and counted once', async (t) => {
  const both = [order(1, 1), order(1, 2)];
  t.same(
    check(5, [refused(1, 'busy')], [order(1, 1)]),
    finds({ duplicates: 1 }, 'Order 1 of buyer-1 belongs to no request that won.'),
  );
  t.same(
    check(5, [won(1, 1, { key: 0 }), won(1, 2, { key: 0 })], both, 1),
    finds({ duplicates: 1 }, 'Order 2 of buyer-1 has the same key as order 1.'),
  );
  t.same(
    check(5, [won(1, 1), won(1, 2)], both, 1),
    finds({ duplicates: 1 }, 'Order 2 of buyer-1 is beyond the limit of 1.'),
  );
  t.same(
    check(5, [won(1, 1)], [order(1, 1), order(1, 1)]),
    finds({ duplicates: 1 }, 'Order 1 of buyer-1 is listed twice.'),
  );
});

t.test('an unknown request may have bought once or not at all, but not twice', async (t) => {
  const duplicatesWith = (orders) => check(5, [unknown(1)], orders).counts;
  t.same(duplicatesWith([]), nothingFound);
  t.same(duplicatesWith([order(1, 1)]), nothingFound);
  t.same(duplicatesWith([order(1, 1), order(1, 2)]), { ...nothingFound, duplicates: 1 });
});

t.test('the order list settles unknown requests that had no key', async (t) => {
  const settled = settleByOrders([unknown(1), unknown(2), unknown(3, { key: 3 })], [order(1, 7), order(3, 8)]);
  t.same(
    [...settled].map(({ outcome, order }) => [outcome, order]),
    [
      ['won', 7],
      ['refused', undefined],
      ['unknown', undefined],
    ],
  );
});

t.test('any order taken from a sound history is lost, and any order added is a duplicate', async (t) => {
  const property = fc.property(
    fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 1 }),
    fc.nat(),
    (quantities, pick) => {
      const attempts = quantities.map((quantity, index) => won(index, index + 1, { quantity, key: index }));
      const orders = quantities.map((quantity, index) => order(index, index + 1, { quantity }));
      const total = quantities.reduce((sum, quantity) => sum + quantity);
      const counts = (list) => JSON.stringify(check(total, attempts, list).counts);
      const index = pick % orders.length;
      return (
        counts(orders) === JSON.stringify(nothingFound) &&
        counts(orders.toSpliced(index, 1)) === JSON.stringify({ ...nothingFound, lost: 1 }) &&
        counts([...orders, order(index, 9999)]) === JSON.stringify({ ...nothingFound, oversold: 1, duplicates: 1 })
      );
    },
  );
  t.doesNotThrow(() => fc.assert(property, { seed: 1 }));
});

t.test('an order of a buyer whom the lab never sent is a duplicate', async (t) => {
  t.equal(check(5, [], [order(numberOf(null), numberOf('odd'))], 1).counts.duplicates, 1);
});

t.test('a packed history gives back what was put in, across its chunks', async (t) => {
  const attempts = Array.from({ length: 9000 }, (_, index) =>
    index % 3 ? won(index, index, { key: 0, sentMs: 1.8e12 + index / 8 }) : refused(index, `code-${index % 7}`),
  );
  const list = attemptList();
  for (const attempt of attempts) list.push(attempt);
  t.equal(list.length, attempts.length);
  t.ok(isDeepStrictEqual([...list], attempts));
});
