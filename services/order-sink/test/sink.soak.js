import t from 'tap';
import { seedOrders } from '#dist/loadtest/bench/direct.js';
import { waitFor } from '../../../test-support/wait-for.js';
import { startShop } from './support.js';

const HOLDS = 100_000;
const { cluster, api, pool, startSink, copied } = await startShop(t);

t.test('100,000 holds and their expiries reach the table through a kill of the sink at every step', async (t) => {
  await seedOrders(cluster.processes('data')[0].url, 'big', HOLDS, 2);
  await waitFor('every hold to expire', async () => (await api.stock('big')).held === 0, { timeoutMs: 60_000 });
  const expired = async () =>
    Number((await pool.query("select count(*) from orders where status = 'expired'")).rows[0].count);
  let kills = 0;
  do {
    const sink = await startSink(t);
    await waitFor(
      'some progress',
      async () => (await sink.metric('events_total')) > 5000 || (await expired()) === HOLDS,
    );
    await sink.stop();
    kills++;
  } while ((await expired()) < HOLDS);
  t.ok(kills > 1, `${kills} kills`);
  t.equal((await copied('big')).length, HOLDS);
});

t.test('a large sale is rebuilt after a rewind, before PostgreSQL has statistics on it', async (t) => {
  await pool.query('alter table orders set (autovacuum_enabled = false)');
  await seedOrders(cluster.processes('data')[0].url, 'rewound', HOLDS);
  const sink = await startSink(t);
  await copied('rewound');
  await pool.query("update sink_cursors set last_event = 'one that Redis has lost' where sale_id = 'rewound'");
  const rebuilt = await waitFor('the rebuild', () => sink.logs.find((line) => 'orphaned' in line), {
    timeoutMs: 60_000,
  });
  t.equal(rebuilt.orphaned, 0);
  t.equal((await copied('rewound')).length, HOLDS);
});
