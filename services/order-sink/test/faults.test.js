import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { times } from '../../../test-support/api.js';
import { waitFor } from '../../../test-support/wait-for.js';
import { startShop } from './support.js';

const { cluster, api, pool, startSink, copied, act } = await startShop(t);

/** Buys, confirms and cancels until `stop`, whatever fails meanwhile. */
function trade(id) {
  let isOn = true;
  let turn = 0;
  const traders = times(4, async () => {
    while (isOn) {
      try {
        const { orderId } = (await api.buy(id, { buyer: `buyer-${++turn}` })).body;
        if (orderId && turn % 3 > 0) await act(id, orderId, turn % 3 === 1 ? 'confirm' : 'cancel');
      } catch {
        // nginx is down.
      }
      await sleep(10);
    }
  });
  return () => ((isOn = false), traders);
}

async function moreRows(id) {
  const count = async () => (await pool.query('select from orders where sale_id = $1', [id])).rowCount;
  const { before } = await waitFor('PostgreSQL', async () => ({ before: await count() }));
  await waitFor('more rows', async () => (await count()) > before, { timeoutMs: 30_000 });
}

t.test('two sinks that start together and race for one page write it once', async (t) => {
  const sinks = await times(2, () => startSink(t));
  const id = await api.sale({ stock: 9 });
  const copiedOne = 'select from sink_cursors where sale_id = $1 and version = 1';
  await waitFor('its first event', async () => (await pool.query(copiedOne, [id])).rowCount);
  const blocker = await pool.connect();
  await blocker.query('begin; select from sink_cursors for update');
  await api.buy(id);
  const waiting = "select from pg_stat_activity where wait_event_type = 'Lock' and query like '%with advanced%'";
  await waitFor('both to be writing', async () => (await pool.query(waiting)).rowCount === 2);
  await blocker.query('commit');
  blocker.release();
  await api.buy(id);

  t.equal((await copied(id)).length, 2);
  const total = async (name) => (await sinks[0].metric(name)) + (await sinks[1].metric(name));
  await waitFor('each event to be counted once', async () => (await total('events_total')) === 3);
  t.equal(await total('failures_total'), 0);
});

t.test('a sink that is killed inside its commit loses and doubles nothing', async (t) => {
  const sink = await startSink(t);
  const id = await api.sale({ stock: 9 });
  await api.buy(id);
  await copied(id);
  // The cursor has moved by the time that the new row meets this trigger.
  await pool.query(`
    create function stall() returns trigger language plpgsql as 'begin perform pg_sleep(60); return new; end';
    create trigger stall before insert on orders for each row execute function stall()`);
  await api.buy(id);
  const stalled = "from pg_stat_activity where wait_event = 'PgSleep'";
  await waitFor('the commit', async () => (await pool.query(`select ${stalled}`)).rowCount);
  await sink.stop();
  await pool.query(`select pg_terminate_backend(pid) ${stalled}; drop trigger stall on orders`);
  await startSink(t);
  t.equal((await copied(id)).length, 2);
});

t.test('while PostgreSQL is down the lag grows, and a sale deleted then is reported', async (t) => {
  const sink = await startSink(t);
  const id = await api.sale({ stock: 9 });
  await api.buy(id);
  await copied(id);
  const lagOf = (events) => waitFor(`a lag of ${events}`, async () => (await sink.metric('lag_events')) === events);
  await lagOf(0);
  const [postgres] = cluster.processes('postgres');
  await postgres.kill();
  await times(5, () => api.buy(id));
  const brief = await api.sale({ stock: 9 });
  await lagOf(6);
  for (const sale of [id, brief]) await api.operate('DELETE', `/sales/${sale}?force=true`);
  await postgres.start();
  await lagOf(0);
  const losses = () => sink.logs.filter(({ uncopied }) => uncopied).map(({ sale, uncopied }) => [sale, uncopied]);
  await waitFor('both reports', () => losses().length === 2);
  t.same(losses(), [
    [id, 5],
    [brief, 1],
  ]);
});

t.test('the lag grows while PostgreSQL hangs, and what another sink copied is not reported lost', async (t) => {
  const sink = await startSink(t);
  const id = await api.sale({ stock: 9 });
  await api.buy(id);
  await copied(id);
  const blocker = await pool.connect();
  await blocker.query('begin; lock table sink_cursors');
  const waiting = "select from pg_stat_activity where wait_event_type = 'Lock'";
  await waitFor('the sink to wait', async () => (await pool.query(waiting)).rowCount);
  await times(5, () => api.buy(id));
  await waitFor('the lag', async () => (await sink.metric('lag_events')) >= 5);

  sink.child.kill('SIGSTOP');
  await blocker.query('commit');
  blocker.release();
  await startSink(t);
  await copied(id);
  await api.operate('DELETE', `/sales/${id}?force=true`);
  const marked = 'select from sink_cursors where sale_id = $1 and deleted_at is not null';
  await waitFor('the other sink to see that', async () => (await pool.query(marked, [id])).rowCount);
  sink.child.kill('SIGCONT');
  const news = await waitFor('its word', () => sink.logs.find(({ sale, msg }) => sale === id && /deleted/.test(msg)));
  t.equal(news.msg, 'a sale was deleted; its orders stay');
});

t.test('a sale whose cursor was damaged is rebuilt', async (t) => {
  await startSink(t);
  const id = await api.sale({ stock: 9 });
  await api.buy(id);
  await copied(id);
  await pool.query("update sink_cursors set last_event = 'damaged' where sale_id = $1", [id]);
  await api.buy(id);
  t.equal((await copied(id)).length, 2);
});

t.test('under load, the table equals the order list through the death of every part', async (t) => {
  const id = await api.sale({ stock: 1e6, holdSeconds: 2 });
  const stopTrading = trade(id);
  t.teardown(stopTrading);
  const [first, second] = await times(2, () => startSink(t));
  await moreRows(id);
  first.child.kill('SIGSTOP');
  await moreRows(id);
  first.child.kill('SIGCONT');
  await second.stop();
  await moreRows(id);
  for (const role of ['postgres', 'data', 'replica', 'nginx']) {
    const [victim] = cluster.processes(role);
    const failures = await first.metric('failures_total');
    await victim.kill();
    if (role === 'postgres') await waitFor('a failure', async () => (await first.metric('failures_total')) > failures);
    await victim.start();
    await moreRows(id);
  }
  await stopTrading();
  await waitFor('the last hold to end', async () => (await api.stock(id)).held === 0);
  t.same(new Set((await copied(id)).map(({ status }) => status)), new Set(['confirmed', 'cancelled', 'expired']));
});
