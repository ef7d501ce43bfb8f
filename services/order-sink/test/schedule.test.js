import t from 'tap';
import { Schedule } from '#dist/services/order-sink/schedule.js';

function turn(schedule, sales, now) {
  const picked = [...schedule.pick(sales, now)];
  for (const name of picked) schedule.record(name, 'quiet', now);
  return picked;
}

t.test('among many quiet sales, one that moves is read in the next turn, and none is passed over', async (t) => {
  const sales = new Map(Array.from({ length: 1000 }, (_, index) => [`sale-${index}`, { isCopied: true }]));
  const schedule = new Schedule();
  t.equal(turn(schedule, sales, 0).length, 50);
  t.notOk(schedule.isBehind, 'so the sales are not listed again at once');
  sales.set('sale-999', { isCopied: false });
  t.ok(turn(schedule, sales, 1).includes('sale-999'));
  sales.set('sale-999', { isCopied: true });
  const read = new Set(Array.from({ length: 20 }, (_, index) => turn(schedule, sales, 10_000 * (index + 1))).flat());
  t.equal(read.size, 1000);
});

t.test('all sales that are not yet copied are read in one turn, and one that failed waits a second', async (t) => {
  const sales = new Map(Array.from({ length: 1000 }, (_, index) => [`sale-${index}`, { isCopied: false }]));
  const schedule = new Schedule();
  t.equal(turn(schedule, sales, 0).length, 1000);
  schedule.record('sale-7', 'failed', 0);
  t.strictSame(
    [999, 1000].map((now) => schedule.pick(sales, now).has('sale-7')),
    [false, true],
  );
});

t.test('a quiet sale is read ever less often, down to every 3 s', async (t) => {
  const sales = new Map([['sale', { isCopied: true }]]);
  const schedule = new Schedule();
  const times = Array.from({ length: 100 }, (_, index) => index * 100);
  t.same(
    times.filter((now) => turn(schedule, sales, now).length > 0),
    [0, 400, 1200, 2800, 5800, 8800],
  );
});
