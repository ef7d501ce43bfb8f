import t from 'tap';
import { Schedule } from '#dist/services/order-sink/schedule.js';

function turn(schedule, sales, now) {
  const picked = [...schedule.pick(sales, now)];
  for (const name of picked) schedule.record(name, 'quiet', now);
  return picked;
}

t.test('among many quiet sales, one that moves is read in the next turn, and none is passed over', async (t) => {
  const sales = new Map(Array.from({ length: 1000 }, (_, index) => [`sale-${index}`, { sold: 0 }]));
  const schedule = new Schedule();
  t.equal(turn(schedule, sales, 0).length, 50);
  t.ok(schedule.isBehind, 'some have never been read');
  sales.set('sale-999', { sold: 1 });
  t.ok(turn(schedule, sales, 1).includes('sale-999'));
  const read = new Set(Array.from({ length: 20 }, (_, index) => turn(schedule, sales, 10_000 * (index + 1))).flat());
  t.equal(read.size, 1000);
  t.notOk(schedule.isBehind);
});

t.test('a quiet sale is read ever less often, down to every 3 s', async (t) => {
  const sales = new Map([['sale', {}]]);
  const schedule = new Schedule();
  const times = Array.from({ length: 100 }, (_, index) => index * 100);
  t.same(
    times.filter((now) => turn(schedule, sales, now).length > 0),
    [0, 400, 1200, 2800, 5800, 8800],
  );
});
