import t from 'tap';
import { withRedis } from '#dist/infra/redis/admin.js';
import { rowsOf as fold } from '#dist/services/order-sink/rows.js';
import { times } from '../../../test-support/api.js';
import { seckill } from '../../../test-support/operator-cli.js';
import { waitFor } from '../../../test-support/wait-for.js';
import { startShop } from './support.js';

const { cluster, api, pool, env, startSink, rowsOf, copied, act } = await startShop(t);
const sink = await startSink(t);
const order = async (id, query) => (await api.buy(id, query)).body.orderId;
const column = (rows, name) => rows.map((row) => row[name]);

t.test('every change reaches its row, whether or not it comes in the same page as the order', async (t) => {
  const id = await api.sale({ variants: { S: 9, M: 9 }, holdSeconds: 600 });
  const place = (buyer) => order(id, { buyer, variant: 'M', quantity: 2 });
  const [paid, refunded, lapsed] = [await place('paid'), await place('refunded'), await place('lapsed')];
  await order(id, { variant: 'S' });
  t.same(column(await copied(id), 'buyer'), ['paid', 'refunded', 'lapsed', null]);

  await act(id, paid, 'confirm', { reference: 'pay-1' });
  await act(id, refunded, 'confirm', { reference: 'pay-2' });
  await act(id, refunded, 'cancel');
  await act(id, lapsed, 'extend', { seconds: 900 });
  const rows = await copied(id);
  t.same(column(rows, 'status'), ['confirmed', 'cancelled', 'held', 'held']);

  await startSink(t, '--schema', 'Late "One"');
  t.same(await copied(id, '"Late ""One""".orders'), rows);
});

t.test('a hold that expires and is revived is followed', async (t) => {
  const id = await api.sale({ stock: 1, holdSeconds: 1 });
  const orderId = await order(id);
  await waitFor('the expiry', async () => (await copied(id))[0].status === 'expired');
  await act(id, orderId, 'confirm', { revive: true });
  t.same(column(await copied(id), 'status'), ['confirmed']);
});

t.test("a buyer's name stays text", async (t) => {
  const id = await api.sale({ stock: 9 });
  const buyers = ['=1+1', '<script>', "'); drop table orders; --", '买家😀', 'NULL', '\\u0000"{,}'];
  for (const buyer of buyers) await order(id, { buyer });
  t.same(column(await copied(id), 'buyer'), buyers);
});

t.test('text that PostgreSQL cannot store would not stall a sale', async (t) => {
  const { placed } = fold({}, [{ type: 'ordered', orderId: 'a', buyer: 'a\0b\ud800c😀' }]);
  const query = 'select buyer from json_populate_recordset(null::orders, $1)';
  t.same((await pool.query(query, [JSON.stringify(placed)])).rows, [{ buyer: 'a\ufffdb\ufffdc😀' }]);
});

t.test("a deleted sale's orders stay, apart from those of a new sale with its id", async (t) => {
  const id = await api.sale({ stock: 9 });
  await order(id, { buyer: 'first' });
  const before = await copied(id);
  await api.operate('DELETE', `/sales/${id}?force=true`);
  await api.sale({ stock: 9 }, id);
  await order(id, { buyer: 'second' });
  const after = await copied(id);
  t.same(column(after, 'buyer'), ['second']);
  t.same(new Set((await rowsOf(id, 'orders')).map(JSON.stringify)), new Set([...before, ...after].map(JSON.stringify)));

  await api.operate('DELETE', `/sales/${id}?force=true`);
  await waitFor('the deletion', async () => (await rowsOf(id)).length === 0);
  t.equal((await rowsOf(id, 'orders')).length, 2);
});

t.test('after Redis is restored from an old backup, the rows follow it and what was lost is kept', async (t) => {
  const id = await api.sale({ stock: 99, holdSeconds: 600 });
  const onData = (work) => withRedis(cluster.processes('data')[0].url, work);
  const keysOf = (redis) => redis.keys(`seckill:{${id}}:*`);
  await order(id, { buyer: 'untouched' });
  const early = await order(id, { buyer: 'paid-later' });
  const backup = await onData(async (redis) =>
    Promise.all((await keysOf(redis)).map(async (key) => ['restore', key, 0, await redis.dumpBuffer(key)])),
  );
  const restore = () => onData(async (redis) => redis.multi([['del', await keysOf(redis)], ...backup]).exec());
  const orphans = async () => (await rowsOf(id, 'orphaned_orders')).map(({ buyer, status }) => `${buyer} ${status}`);

  await act(id, early, 'confirm');
  await order(id, { buyer: 'lost' });
  await copied(id);
  await restore();
  t.same(column(await copied(id), 'status'), ['held', 'held'], 'a feed that now ends before the cursor');
  t.same(await orphans(), ['paid-later confirmed', 'lost held']);

  const reused = await order(id, { buyer: 'replaced' });
  await copied(id);
  sink.child.kill('SIGSTOP');
  await restore();
  t.equal(await order(id, { buyer: 'successor' }), reused);
  await order(id, { buyer: 'next' });
  sink.child.kill('SIGCONT');
  t.same(column(await copied(id), 'buyer').slice(2), ['successor', 'next'], 'a feed that has grown past it again');
  t.same((await orphans()).sort(), ['lost held', 'paid-later confirmed', 'replaced held']);
  await waitFor('the metric', async () => (await sink.metric('orphaned_orders_total')) === 3);
});

t.test('a sale whose rows cannot be written shows as lag, and holds up no other', async (t) => {
  const [stuck, free] = await times(2, () => api.sale({ stock: 9 }));
  await pool.query(`alter table orders add constraint stuck check (sale_id <> '${stuck}')`);
  await copied(stuck);
  await times(3, () => order(stuck));
  await order(free);
  t.equal((await copied(free)).length, 1);
  await waitFor('the lag', async () => (await sink.metric('lag_events')) >= 3);
  t.ok((await sink.metric('lag_seconds')) > 0);
  t.match(await waitFor('a warning', () => sink.logs.find(({ sale }) => sale === stuck)), {
    reason: /"stuck"/,
    lagEvents: Number,
  });

  await pool.query('alter table orders drop constraint stuck');
  t.equal((await copied(stuck)).length, 3);
  await waitFor('no lag', async () => (await sink.metric('lag_events')) === 0);
});

t.test('many sales are all followed', async (t) => {
  const ids = await times(150, () => api.sale({ stock: 1, strategy: 'atomic' }));
  await Promise.all(ids.map((id) => order(id, { buyer: id })));
  const query = 'select from current_orders where sale_id = any($1) and buyer = sale_id';
  t.ok(await waitFor('every order', async () => (await pool.query(query, [ids])).rowCount === ids.length));
});

t.test('what no wait would mend ends the sink with one line', async (t) => {
  await pool.query('create schema shop; create table shop.orders (id integer)');
  await pool.query("create database latin encoding 'LATIN1' template template0");
  const url = env.SECKILL_POSTGRES_URL;
  const cases = [
    [/refused the operator token/, [], { SECKILL_OPERATOR_TOKEN: 'not-the-token' }],
    [/it has orders without.*--schema/, ['--schema', 'shop']],
    [/password authentication failed/, ['--postgres', url.replace(/:[^:@]+@/, ':wrong@')]],
    [/LATIN1/, ['--postgres', url.replace('/postgres?', '/latin?')]],
    [/must look like postgres:/, ['--postgres', 'shop']],
    [/cannot serve metrics.*EADDRINUSE/, ['--metrics-port', new URL(url).port]],
  ];
  for (const [cause, flags, settings] of cases) {
    const { exitCode, stderr } = await seckill(['sink', ...flags], { env: { ...env, ...settings }, timeout: 30_000 });
    t.match({ exitCode, stderr, lines: stderr.split('\n').length }, { exitCode: 2, stderr: cause, lines: 1 });
  }
});

t.test('SIGTERM ends it cleanly', async (t) => t.same(await sink.stop('SIGTERM'), [0, null]));
