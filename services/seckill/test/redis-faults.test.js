import t from 'tap';
import { Attempt } from '#dist/services/seckill/sales/attempt.js';
import { outcomeOf, tally, times } from '../../../test-support/api.js';
import { waitFor } from '../../../test-support/wait-for.js';
import { useRedis, useRelay, useReplica, useStrategy } from './support.js';

t.jobs = 4;
const untilReady = (api) =>
  waitFor('the replica to be ready', async () => (await api.call('GET', '/readyz')).status === 200);

t.test('with Redis down a purchase is refused, and does not happen later', async (t) => {
  const redis = await useRedis(t);
  const api = await useReplica(t, redis.env);
  const id = await api.sale({ stock: 5 });
  await api.buy(id);
  const [server] = redis.processes();
  await server.kill();
  await waitFor('the replica to notice', async () => (await api.call('GET', '/readyz')).status === 503);

  t.has(await api.buy(id), { status: 503, headers: { 'retry-after': '1' }, body: { code: 'unavailable' } });
  t.equal((await api.stock(id)).code, 'unavailable');
  t.equal((await api.call('GET', '/healthz')).status, 200);
  await server.start();
  await untilReady(api);
  t.has((await api.buy(id)).body, { sold: 2 }, 'the first order survived, and the refused one never came');
  t.notMatch(JSON.stringify(api.logs), redis.password);
});

t.test('with Redis frozen, only what was sent to it is unknown', async (t) => {
  const redis = await useRedis(t);
  const api = await useReplica(t, redis.env);
  const id = await api.sale({ stock: 50, lab: {} });
  await api.buy(id);
  await redis.processes()[0].freeze();
  const sent = api.buy(id, { key: 'k' });
  await waitFor('the call to go out', () => api.logs.filter(({ trace }) => trace === 'working').length === 2);
  t.strictSame(tally(await times(10, () => api.buy(id))), { unavailable: 10 });
  t.equal(outcomeOf(await sent), 'outcome_unknown');
  await redis.processes()[0].resume();
  await untilReady(api);
  t.has((await api.buy(id, { key: 'k' })).body, { sold: 2 });
});

t.test('a reply that is lost makes the outcome unknown, and the script is not sent again', async (t) => {
  const redis = await useRedis(t);
  const relay = await useRelay(t, redis.url);
  const api = await useReplica(t, { SECKILL_REDIS_URL: relay.url });
  for (const strategy of ['batched', 'atomic', 'none']) {
    const id = await api.sale({ stock: 5, strategy });
    relay.dropAt(/quantities/, /ordered/);
    t.has(await api.buy(id), { status: 502, body: { code: 'outcome_unknown' } });
    await untilReady(api);
    t.has((await api.buy(id)).body, { sold: 2 }, `${strategy}: it bought once, and the next call went out`);
  }
});

t.test('scripts that Redis forgot are loaded again unnoticed', async (t) => {
  const redis = await useRedis(t);
  const api = await useReplica(t, redis.env);
  const id = await api.sale({ stock: 5 });
  await api.buy(id);
  await redis.client.script('FLUSH');
  t.has((await api.buy(id)).body, { sold: 2 });
});

t.test('a full Redis refuses whole orders', async (t) => {
  const redis = await useRedis(t);
  const api = await useReplica(t, redis.env);
  const id = await api.sale({ stock: 100_000, holdSeconds: 600 });
  await api.buy(id);
  const used = Number(/used_memory:(\d+)/.exec(await redis.client.info('memory'))[1]);
  await redis.client.config('SET', 'maxmemory', used + 300_000);
  const replies = [];
  while (!tally(replies).unavailable && replies.length < 20_000) {
    replies.push(
      ...(await times(50, (n) => api.buy(id, { buyer: `${replies.length + n}`.padEnd(128), key: 'k'.repeat(255) }))),
    );
  }
  t.strictSame(Object.keys(tally(replies)).sort(), ['unavailable', 'won']);
  await redis.client.config('SET', 'maxmemory', 0);
  const orders = tally(replies).won + 1;
  t.has(await api.audit(id), { ok: true, orders });
  t.equal(await redis.client.zcard(`seckill:{${id}}:holds`), orders);
  t.equal(await redis.client.hlen(`seckill:{${id}}:buyers`), orders - 1);
});

t.test('a queue of 20,000 goes out in capped batches, in which each request sees those before it', async (t) => {
  const redis = await useRedis(t);
  const api = await useReplica(t, redis.env);
  const attempt = (buyer, key = '') => new Attempt(buyer, key, 1, '', Date.now() + 60_000, false);

  const large = await useStrategy(t, redis, await api.sale({ stock: 19_999, holdSeconds: 600 }));
  const outcomes = await times(20_000, (n) => large.buy(attempt(`b${n % 7}`, `k${n}`)));
  t.strictSame([outcomes.at(-2).code, outcomes.at(-1).code], ['won', 'sold_out']);
  t.equal(Math.max(...large.batchSizes), 256);

  const small = await useStrategy(t, redis, await api.sale({ stock: 3, limitPerBuyer: 1 }));
  const batch = [
    attempt('ann', 'k'),
    attempt('ann', 'k'),
    attempt('ann', 'l'),
    attempt('bob'),
    attempt('cy'),
    attempt('di'),
  ];
  const settled = await Promise.all(batch.map(small.buy));
  t.strictSame(small.batchSizes, [6]);
  t.strictSame(
    settled.map(({ code, order }) => order?.number ?? code),
    [2, 2, 'limit_reached', 3, 4, 'sold_out'],
  );
});

t.test('a request past its deadline buys nothing, though it may still be a replay', async (t) => {
  const api = await useReplica(t, (await useRedis(t)).env);
  const id = await api.sale({ stock: 5 });
  const headers = { 'x-edge': String(Date.now() / 1000 - 5.5) };
  t.equal(outcomeOf(await api.buy(id, { key: 'k', headers })), 'busy');
  t.equal((await api.operate('POST', `/sales/${id}/restock`, { quantity: 1 }, { headers })).body.code, 'busy');
  t.equal((await api.operate('DELETE', `/sales/${id}`, undefined, { headers })).body.code, 'busy');
  const { orderId } = (await api.buy(id, { key: 'k' })).body;
  t.equal((await api.operate('POST', `/sales/${id}/orders/${orderId}/cancel`, {}, { headers })).body.code, 'busy');
  t.has(await api.buy(id, { key: 'k', headers }), { status: 201, body: { stock: 4 } });
});

t.test('quiet sales share a call, and a sale at fault in it harms no other', async (t) => {
  const redis = await useRedis(t);
  const api = await useReplica(t, redis.env);
  const ids = await times(40, () => api.sale({ stock: 2 }));
  await times(40, (n) => api.buy(ids[n]));
  const [later, deleted] = ids.map((id) => `seckill:{${id}}:sale`);
  await redis.client.set(later, JSON.stringify({ ...JSON.parse(await redis.client.get(later)), format: 2 }));
  await redis.client.del(deleted);

  const monitor = await redis.client.monitor();
  t.teardown(() => monitor.disconnect());
  const keyCounts = [];
  monitor.on('monitor', (_, [command, , keyCount]) => command === 'evalsha' && keyCounts.push(Number(keyCount)));
  const replies = await times(40, (n) => api.buy(ids[n]));
  t.strictSame(replies.map(outcomeOf), ['unavailable', 'unknown_sale', ...Array(38).fill('won')]);
  t.strictSame(
    replies.slice(2).map(({ body }) => [body.saleId, body.sold]),
    ids.slice(2).map((id) => [id, 2]),
  );
  t.ok(await waitFor('a call with the keys of several sales', () => keyCounts.some((count) => count > 6)));
});

t.test('sales that share a call keep their buyers, keys, variants and holds apart', async (t) => {
  const api = await useReplica(t, (await useRedis(t)).env);
  const settingsOf = (n) => ({ variants: { m: n + 2 }, ...(n % 2 && { holdSeconds: 600 }) });
  const ids = await times(40, (n) => api.sale(settingsOf(n)));
  // An event more in every other sale, so that their orders are numbered differently.
  await times(20, (n) => api.operate('PATCH', `/sales/${ids[n * 2]}`, { limitPerBuyer: 5 }));
  const buyEach = (buyerOf, key) => times(40, (n) => api.buy(ids[n], { buyer: buyerOf(n), key, variant: 'm' }));
  await buyEach(() => 'ann', 'first');
  const second = await buyEach(() => 'ann', 'second');
  t.strictSame(
    second.map(({ body }) => [body.stock, body.sold]),
    ids.map((_, n) => [n, 2]),
  );
  const replayed = await buyEach(() => 'ann', 'second');
  t.strictSame(...[replayed, second].map((replies) => replies.map(({ body }) => body.orderId)));
  await buyEach((n) => `buyer-${n}`, 'first');

  for (const [n, id] of ids.entries()) {
    const buyers = n === 0 ? ['ann', 'ann'] : ['ann', 'ann', `buyer-${n}`];
    t.strictSame(
      (await api.orders(id)).map(({ buyer }) => buyer),
      buyers,
    );
    t.has(await api.stock(id), { held: n % 2 ? 3 : 0, variants: { m: { sold: buyers.length } } });
    t.has(await api.audit(id), { ok: true });
    const stranger = await api.operate('GET', `/sales/${id}/orders?buyer=buyer-${(n + 39) % 40}`);
    t.strictSame(stranger.body.orders, []);
  }
});
