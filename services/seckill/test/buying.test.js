import t from 'tap';
import { outcomeOf, tally, times } from '../../../test-support/api.js';
import { waitFor } from '../../../test-support/wait-for.js';
import { inSeconds, useRedis, useReplica } from './support.js';

const redis = await useRedis(t);
const [api, other] = await times(2, () => useReplica(t, redis.env));

t.test('a purchase gives its order and the counters just after it', async (t) => {
  const id = await api.sale({ stock: 5 });
  const { status, body } = await api.buy(id, { quantity: 2 });
  t.equal(status, 201);
  t.strictSame(body, { orderId: body.orderId, saleId: id, quantity: 2, status: 'confirmed', stock: 3, sold: 2 });
  t.strictSame(await other.stock(id), {
    id,
    stock: 3,
    sold: 2,
    held: 0,
    total: 5,
    state: 'on_sale',
    strategy: 'batched',
  });
  t.match(await api.orders(id), [{ orderId: body.orderId, buyer: null, quantity: 2, status: 'confirmed' }]);
});

t.test('of two buyers who ask for 2 of 3 on different replicas, one is told that too few are left', async (t) => {
  const id = await api.sale({ stock: 3 });
  const replies = await Promise.all([api, other].map((replica) => replica.buy(id, { quantity: 2 })));
  t.strictSame(tally(replies), { won: 1, insufficient_stock: 1 });
  t.equal((await api.stock(id)).stock, 1);
});

t.test('a rush sells each unit once, and every winner sees a stock of their own', async (t) => {
  const id = await api.sale({ stock: 150 });
  const replies = await times(400, (n) => [api, other][n % 2].buy(id, { buyer: `b${n}` }));
  t.strictSame(tally(replies), { won: 150, sold_out: 250 });
  const winners = replies.flatMap(({ status, body }, n) => (status === 201 ? [{ ...body, buyer: `b${n}` }] : []));
  t.equal(new Set(winners.map(({ stock }) => stock)).size, 150);
  const pairs = (orders) => orders.map(({ orderId, buyer }) => `${orderId} ${buyer}`).sort();
  t.strictSame(pairs(await api.orders(id)), pairs(winners));
  t.match(await api.audit(id), { ok: true, orders: 150 });
});

t.test('buyers and keys that run together are still told apart', async (t) => {
  const id = await api.sale({ stock: 20 });
  const pairs = [
    ['a', 'first'],
    ['a', 'b:c'],
    ['a:b', 'c'],
    ['a', 'n2'],
    ['ak', 'b:c'],
    [undefined, 'a'],
    [undefined, 'b:c'],
  ];
  const buyAll = async () => {
    const ids = [];
    for (const [buyer, key] of pairs) ids.push((await api.buy(id, { key, ...(buyer && { buyer }) })).body.orderId);
    return ids;
  };
  const ids = await buyAll();
  t.equal(new Set(ids).size, pairs.length);
  t.strictSame(await buyAll(), ids, 'and each replays its own order');
  t.equal((await api.stock(id)).sold, pairs.length);
});

t.test('a key that comes back with another quantity or variant is refused', async (t) => {
  const id = await api.sale({ variants: { S: 5, M: 5 } });
  await api.buy(id, { key: 'k', variant: 'S' });
  t.match(await api.buy(id, { key: 'k', variant: 'S', quantity: 2 }), { status: 422, body: { code: 'key_reused' } });
  t.match(await api.buy(id, { key: 'k', variant: 'M' }), { status: 422, body: { code: 'key_reused' } });
  t.equal((await api.stock(id)).sold, 1);
});

t.test('a refused key can buy later', async (t) => {
  const id = await api.sale({ stock: 1 });
  t.equal(outcomeOf(await api.buy(id, { key: 'k', quantity: 2 })), 'insufficient_stock');
  t.equal(outcomeOf(await api.buy(id, { key: 'k' })), 'won');
});

t.test('the limit counts units, names the order that used it, and needs a buyer', async (t) => {
  const id = await api.sale({ stock: 20, limitPerBuyer: 3 });
  t.strictSame((await api.buy(id, { buyer: 'ann', quantity: 4 })).body.orderId, undefined);
  const first = await api.buy(id, { buyer: 'ann', quantity: 2 });
  t.match((await other.buy(id, { buyer: 'ann', quantity: 2 })).body, {
    code: 'limit_reached',
    orderId: first.body.orderId,
  });
  t.strictSame(tally(await times(10, (n) => [api, other][n % 2].buy(id, { buyer: 'ann' }))), {
    won: 1,
    limit_reached: 9,
  });
  t.match(await api.buy(id), { status: 400, body: { message: /^buyer is required/ } });
});

t.test('a closed sale needs a buyer even without a limit', async (t) => {
  const id = await api.sale({ stock: 1, open: false, limitPerBuyer: null });
  t.match(await api.operate('POST', `/kill?id=${id}`), { status: 400, body: { message: /^buyer is required/ } });
  t.equal(outcomeOf(await api.operate('POST', `/kill?id=${id}&buyer=ann`)), 'won');
});

t.test('the window and the pause are in force on every replica', async (t) => {
  const id = await api.sale({ stock: 5, startsAt: inSeconds(3600) });
  const expect = async (code, state = code) => {
    t.equal(outcomeOf(await other.buy(id)), code);
    t.equal((await other.stock(id)).state, state);
  };
  await expect('not_started');
  await api.operate('PATCH', `/sales/${id}`, { startsAt: null });
  await expect('won', 'on_sale');
  await api.operate('PATCH', `/sales/${id}`, { paused: true });
  await expect('paused');
  await api.operate('PATCH', `/sales/${id}`, { paused: false, endsAt: inSeconds(0.1) });
  await waitFor('the end', async () => (await api.stock(id)).state === 'ended');
  await expect('ended');
  t.equal((await api.stock(id)).sold, 1);
});

t.test('each variant has its own stock, under one limit', async (t) => {
  const id = await api.sale({ variants: { S: 1, M: 5, constructor: 0 }, limitPerBuyer: 2 });
  t.match((await api.buy(id, { buyer: 'ann', variant: 'S' })).body, { variant: 'S', stock: 5, sold: 1 });
  t.equal(outcomeOf(await api.buy(id, { buyer: 'bob', variant: 'S' })), 'sold_out');
  t.equal(outcomeOf(await api.buy(id, { buyer: 'bob', variant: 'constructor' })), 'sold_out');
  t.equal(outcomeOf(await api.buy(id, { buyer: 'ann', variant: 'M' })), 'won');
  t.equal(outcomeOf(await api.buy(id, { buyer: 'ann', variant: 'M' })), 'limit_reached');
  for (const query of [{}, { variant: 'XL' }]) {
    t.match(await api.buy(id, { buyer: 'bob', ...query }), { status: 400, body: { message: /^variant must/ } });
  }
  const { variants, state } = await api.stock(id);
  t.strictSame(Object.entries(variants).slice(0, 2), [
    ['S', { stock: 0, sold: 1, total: 1 }],
    ['M', { stock: 4, sold: 1, total: 5 }],
  ]);
  t.equal(state, 'on_sale');
  t.match(await api.buy(await api.sale({ stock: 1 }), { variant: 'S' }), { status: 400 });
});

t.test('parameters may come as JSON or as a form, as people send them', async (t) => {
  const id = await api.sale({ stock: 50 }, '10');
  const form = { 'content-type': 'application/x-www-form-urlencoded' };
  const requests = [
    ['/kill', { body: { id, quantity: 2, buyer: '买家😀' } }],
    ['/kill', { body: { id: 10, quantity: '2', buyer: 7 } }],
    ['/kill', { body: 'id=10&quantity=2&buyer=%E4%B9%B0+x', headers: form }],
    ['/kill', { body: '{"id": "10", "quantity": 2}', headers: form }],
    ['/kill', { body: '\uFEFF{"id": "10",\r\n"quantity": 2}\r\n', headers: { 'content-type': 'text/plain' } }],
    ['/kill?id=10&quantity=2', { body: { quantity: 2 } }],
    ['/kill?id=10&quantity=2', { body: '', headers: { 'content-type': 'application/json' } }],
  ];
  for (const [path, options] of requests)
    t.match(await api.call('POST', path, options), { status: 201, body: { quantity: 2 } });
  t.strictSame(
    (await api.orders(id)).slice(0, 3).map(({ buyer }) => buyer),
    ['买家😀', '7', '买 x'],
  );
});

t.test('bad parameters are refused by name, and buy nothing', async (t) => {
  const id = await api.sale({ stock: 5000 });
  const quantities = ['0', '-1', '1.5', '1e3', 'abc', '', '1&quantity=1', '1001', '0x1', '%201'];
  const cases = [
    ...quantities.map((quantity) => [/^quantity must/, `id=${id}&quantity=${quantity}`]),
    ...[0, 1.5, 1001, null, true, [1]].map((quantity) => [/^quantity must/, `id=${id}`, { body: { quantity } }]),
    ...['', 'a%00b', 'a%09b', 'a%0Ab', 'x'.repeat(129)].map((buyer) => [/^buyer must/, `id=${id}&buyer=${buyer}`]),
    ...['', 'a b', 'k'.repeat(256), 'é'].map((key) => [/^idempotency-key must/, `id=${id}`, { key }]),
    [/^buyer must/, `id=${id}`, { body: '{"buyer": "\\ud800"}' }],
    [/^quantity has one value in the query and another/, `id=${id}&quantity=1`, { body: { quantity: 2 } }],
    [/^qantity is not a known field. Did you mean quantity\?/, `id=${id}&qantity=2`],
    [/^id is required/, 'quantity=1'],
    [/^id must be given once/, `id=${id}&id=${id}`],
    [/^id must be/, 'id=a%7Db'],
    [/^The body must be JSON/, `id=${id}`, { body: '{"quantity": ' }],
    [/^The body must be a JSON object/, `id=${id}`, { body: '[1]' }],
  ];
  for (const [message, query, options] of cases) {
    t.match(
      await api.call('POST', `/kill?${query}`, options),
      { status: 400, body: { code: 'invalid_request', message } },
      query,
    );
  }
  t.match(await api.call('POST', `/kill?id=${id}`, { body: ' '.repeat(16_385) }), {
    status: 413,
    body: { message: /16384/ },
  });
  t.equal((await api.buy(id, { method: 'HEAD' })).status, 405);
  t.match(
    (await api.call('GET', `/kill?id=${id}`, { body: { quantity: 3 } })).body.message,
    /^A GET cannot have a body/,
  );
  t.match(await api.buy('absent'), { status: 404, body: { code: 'unknown_sale' } });
  t.equal((await api.stock(id)).sold, 0);
  t.equal(outcomeOf(await api.buy(id, { quantity: 1000, buyer: '😀'.repeat(128), key: '~'.repeat(255) })), 'won');
});

t.test('no replica acts on the settings of a sale that was deleted and made again', async (t) => {
  const id = await api.sale({ stock: 100, strategy: 'none' });
  const remake = async (settings) => {
    await api.operate('DELETE', `/sales/${id}?force=true`);
    await api.sale(settings, id);
  };
  const before = await other.buy(id, { buyer: 'ann', key: 'k' });

  await remake({ stock: 5, open: false });
  t.equal(outcomeOf(await other.buy(id, { buyer: 'ann' })), 'unauthorized');

  await remake({ stock: 5, limitPerBuyer: 1, strategy: 'none' });
  const after = await other.buy(id, { buyer: 'ann', key: 'k' });
  t.not(after.body.orderId, before.body.orderId);
  t.equal(outcomeOf(await other.buy(id, { buyer: 'ann' })), 'limit_reached');

  await remake({ stock: 1, lab: { workMs: 20 } });
  t.strictSame(tally(await times(20, () => other.buy(id))), { won: 1, sold_out: 19 }, 'it no longer runs `none`');
});

t.test('metrics count outcomes, latency, batches and the queue', async (t) => {
  const replica = await useReplica(t, redis.env);
  const id = await replica.sale({ stock: 2, strategy: 'local-mutex' });
  await times(3, () => replica.buy(id));
  await replica.buy(id, { quantity: 0 });
  const { body } = await replica.call('GET', '/metrics');
  const lines = body.split('\n');
  for (const line of [
    'seckill_purchases_total{outcome="won"} 2',
    'seckill_purchases_total{outcome="sold_out"} 1',
    'seckill_purchases_total{outcome="invalid_request"} 1',
    'seckill_purchase_seconds_count 3',
    'seckill_lock_wait_seconds_count 3',
    'seckill_batch_size_sum 3',
    'seckill_queue_depth 0',
  ]) {
    t.ok(lines.includes(line), line);
  }
});
