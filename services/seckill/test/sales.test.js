import t from 'tap';
import { outcomeOf, times } from '../../../test-support/api.js';
import { useRedis, useReplica } from './support.js';

const redis = await useRedis(t);
const api = await useReplica(t, redis.env);
const put = (id, body, options) => api.operate('PUT', `/sales/${id}`, body, options);

t.test('a sale is closed, limited to one and batched unless it says otherwise', async (t) => {
  const { status, body } = await put('defaults', { stock: 3 });
  t.equal(status, 201);
  t.has(body, {
    id: 'defaults',
    stock: 3,
    total: 3,
    open: false,
    limitPerBuyer: 1,
    strategy: 'batched',
    paused: false,
  });
  t.equal((await put('open', { stock: 3, open: true })).body.limitPerBuyer, null);
  t.equal((await put('lifted', { stock: 3, limitPerBuyer: null })).body.limitPerBuyer, null);
  t.strictSame((await api.operate('GET', '/sales/defaults')).body, body);
});

t.test('neither a repeated PUT nor a new replica resets a sale', async (t) => {
  const settings = { variants: { S: 2, M: 3 }, open: true, startsAt: '2020-01-01T01:00:00+01:00' };
  await put('again', settings);
  await api.buy('again', { variant: 'S' });
  await api.operate('POST', '/sales/again/restock', { quantity: 10, variant: 'M' });
  await api.operate('PATCH', '/sales/again', { limitPerBuyer: 4 });
  const restarted = await useReplica(t, redis.env);

  const respelt = { startsAt: '2020-01-01T00:00:00Z', open: true, strategy: 'batched', variants: { M: 3, S: 2 } };
  t.has(await restarted.operate('PUT', '/sales/again', respelt), {
    status: 200,
    body: { stock: 14, sold: 1, limitPerBuyer: 4 },
  });
  t.has(await put('again', { ...settings, variants: { S: 2, M: 4 } }), { status: 409, body: { code: 'sale_exists' } });
  t.has(await api.stock('again'), { stock: 14, sold: 1, total: 15 });
});

t.test('of many PUTs at once, one creates the sale, and it is listed once', async (t) => {
  const replies = await times(10, () => put('contested', { stock: 1 }));
  t.equal(replies.filter(({ status }) => status === 201).length, 1);
  const { body } = await api.operate('GET', '/sales');
  t.equal(body.sales.filter(({ id }) => id === 'contested').length, 1);
});

t.test('bad settings are refused by name, and make no sale', async (t) => {
  const cases = [
    [{ stock: 1, limitPerByer: 2 }, /^limitPerByer is not a known field. Did you mean limitPerBuyer\?/],
    [{ stock: 1, lab: { workms: 2 } }, /^lab.workms is not a known field. Did you mean workMs\?/],
    [{ stock: 1, strategy: 'bached' }, /Did you mean batched\?/],
    [{ stock: 1, strategy: 'setnx' }, /needs lock-nodes, and SECKILL_LOCK_URLS is not set/],
    ...['1', -1, 1.5, 1e9 + 1, null].map((stock) => [{ stock }, /^stock must be a whole number from 0 to 1000000000/]),
    [{}, /either stock or variants/],
    [undefined, /either stock or variants/],
    [{ stock: 1, variants: { S: 1 } }, /either stock or variants/],
    [{ variants: {} }, /^variants must be/],
    [{ variants: { 'a b': 1 } }, /^Each name in variants must be .*ASCII.*, unlike "a b"/],
    [{ variants: Object.fromEntries(Array.from({ length: 101 }, (_, n) => [`v${n}`, 1])) }, /1 to 100 variants/],
    [{ stock: 1, open: 'true' }, /^open must be true or false, not a string/],
    [{ stock: 1, startsAt: '2030-01-02T00:00:00Z', endsAt: '2030-01-01T00:00:00Z' }, /^endsAt must be after startsAt/],
    ...['2030-01-01T10:00:00', '2030-01-01', '01/02/2030', '2030-02-30T10:00:00Z', 1893456000].map((startsAt) => [
      { stock: 1, startsAt },
      /^startsAt must be an ISO 8601 time with its offset/,
    ]),
    [{ stock: 1, endsAt: '9999-12-31T23:59:59Z' }, /before the year 5000/],
    [Buffer.from('{"variants": {"M": 5, "M": 500}}'), /Duplicate key 'M'/],
    [Buffer.from('\uFEFF{"stock": 1}', 'utf16le'), /UTF-8/],
  ];
  for (const [body, message] of cases)
    t.match(await put('bad', body), { status: 400, body: { message } }, String(message));
  t.match(await put('x'.repeat(65), { stock: 1 }), { status: 400, body: { message: /^id must be 1 to 64/ } });
  t.equal((await api.stock('bad')).code, 'unknown_sale');
});

t.test('a time may be spelt in any way that leaves no doubt', async (t) => {
  const spellings = [
    'T10:00:00Z',
    'T10:00Z',
    't10:00:00z',
    ' 10:00:00.000Z',
    'T11:00+01:00',
    'T11:00:00+0100',
    ' 11:00:00+01',
    ' 05:00:00 -0500',
    'T10:00:00.000000+00:00',
  ];
  for (const spelling of spellings) {
    const id = await api.sale({ stock: 1, startsAt: `2030-03-01${spelling}` });
    t.equal((await api.stock(id)).startsAt, '2030-03-01T10:00:00.000Z', spelling);
  }
});

t.test('PATCH changes only what it may, and refuses an empty window', async (t) => {
  const id = await api.sale({ stock: 1, endsAt: '2040-01-01T00:00:00Z' });
  const patch = (body) => api.operate('PATCH', `/sales/${id}`, body);
  t.match(await patch({ startsAt: '2041-01-01T00:00:00Z' }), { status: 400, body: { message: /endsAt/ } });
  t.match(await patch({ stock: 5 }), { status: 400, body: { message: /^stock is not a known field/ } });
  t.equal((await patch({})).status, 400);
  t.strictSame((await patch({ limitPerBuyer: 2, endsAt: null })).body.endsAt, undefined);
  await patch({ limitPerBuyer: 2 });
  t.has(await api.events(id), [
    { type: 'created', quantity: 1 },
    { type: 'changed', limitPerBuyer: 2, endsAt: null },
  ]);
  t.equal((await api.events(id)).length, 2, 'a change that changes nothing is no event');
});

t.test('restock adds once for each key, and withdraws only unsold units', async (t) => {
  const id = await api.sale({ stock: 2 });
  const restock = (body, key) => api.operate('POST', `/sales/${id}/restock`, body, { key });
  await api.buy(id);
  await times(5, () => restock({ quantity: 3 }, 'delivery'));
  t.has(await api.stock(id), { stock: 4, sold: 1, total: 5 });
  t.equal((await restock({ quantity: 4 }, 'delivery')).body.code, 'key_reused');
  t.equal((await restock({ quantity: -5 })).body.code, 'insufficient_stock');
  t.match((await restock({ quantity: 1e9 })).body.message, /past 1000000000/);
  t.equal((await restock({ quantity: 0 })).status, 400);
  t.match((await restock()).body.message, /^quantity is required/);
  t.has((await restock({ quantity: -4 })).body, { stock: 0, sold: 1, total: 1, state: 'sold_out' });
  t.equal((await api.audit(id)).ok, true);
});

t.test('a sale with orders is deleted only by force, and leaves no key', async (t) => {
  const id = await api.sale({ stock: 5, holdSeconds: 60 });
  await api.buy(id, { buyer: 'ann', key: 'k' });
  t.equal((await api.operate('DELETE', `/sales/${id}`)).body.code, 'sale_has_orders');
  t.equal((await api.operate('DELETE', `/sales/${id}?force=true`)).status, 204);
  t.equal((await api.operate('DELETE', `/sales/${id}`)).body.code, 'unknown_sale');
  t.equal(outcomeOf(await api.buy(id)), 'unknown_sale');
  t.strictSame(await redis.client.keys(`seckill:{${id}}:*`), []);
  t.strictSame(await redis.client.zrange('seckill:{sales}:index:holding', 0, -1), []);
});

t.test('the list comes in pages, and shows a stranger only the open sales', async (t) => {
  const api = await useReplica(t, (await useRedis(t)).env);
  for (const id of ['b', 'a-1', 'a', 'c']) await api.sale({ stock: 1, open: id !== 'b' }, id);
  const pages = async (token) => {
    const found = [];
    for (let cursor = ''; cursor !== null;) {
      const { body } = await api.call('GET', `/sales?limit=2&cursor=${cursor}`, { token });
      found.push(body.sales.map(({ id }) => id));
      cursor = body.cursor;
    }
    return found;
  };
  t.strictSame(await pages(), [['a', 'a-1'], ['c']]);
  t.strictSame(await pages(api.tokenFor('ann')), [['a', 'a-1'], ['c']]);
  t.strictSame(await pages('operator-token-for-tests'), [
    ['a', 'a-1'],
    ['b', 'c'],
  ]);
});

t.test('orders come in pages of any size, across other events, to a null cursor', async (t) => {
  const id = await api.sale({ stock: 5000 });
  for (let wave = 0; wave < 3; wave++) {
    await times(400, (n) => api.buy(id, { buyer: `b${n % 3}` }));
    await api.operate('POST', `/sales/${id}/restock`, { quantity: 1 });
  }
  const read = async (query) => {
    const sizes = [];
    const ids = [];
    for (let cursor = ''; cursor !== null;) {
      const { body } = await api.operate('GET', `/sales/${id}/orders?${query}&cursor=${cursor}`);
      sizes.push(body.orders.length);
      ids.push(...body.orders.map(({ orderId }) => orderId));
      cursor = body.cursor;
    }
    return { sizes, ids };
  };
  const all = await api.orders(id);
  t.equal(new Set(all.map(({ orderId }) => orderId)).size, 1200);
  t.strictSame(await read('limit=400'), { sizes: [400, 400, 400], ids: all.map(({ orderId }) => orderId) });
  t.strictSame((await read('limit=1100')).sizes, [1100, 100]);
  t.strictSame((await read('')).sizes, Array(12).fill(100));
  t.strictSame(await read('buyer=b1&limit=250'), {
    sizes: [250, 149],
    ids: all.filter(({ buyer }) => buyer === 'b1').map(({ orderId }) => orderId),
  });
  for (const query of ['limit=0', 'limit=10001', 'cursor=junk']) {
    t.equal((await api.operate('GET', `/sales/${id}/orders?${query}`)).status, 400, query);
  }
});

t.test('a cursor follows the feed, and is refused by a later sale of the same id', async (t) => {
  const id = await api.sale({ stock: 5 });
  const after = async (cursor) => (await api.operate('GET', `/sales/${id}/events?cursor=${cursor}`)).body;
  const { cursor } = await after('');
  t.strictSame(await after(cursor), { events: [], cursor, behind: 0 });
  await api.buy(id, { buyer: 'ann' });
  t.has((await after(cursor)).events, [{ type: 'ordered', buyer: 'ann', quantity: 1, status: 'confirmed' }]);
  await api.operate('DELETE', `/sales/${id}?force=true`);
  await api.sale({ stock: 5 }, id);
  t.equal((await after(cursor)).code, 'stale_cursor');
});

t.test('the audit names counters that the orders do not bear out', async (t) => {
  const id = await api.sale({ stock: 5 });
  await api.buy(id, { quantity: 2 });
  const key = `seckill:{${id}}:sale`;
  await redis.client.set(key, JSON.stringify({ ...JSON.parse(await redis.client.get(key)), stock: 4, sold: 1 }));
  t.has(await api.audit(id), {
    ok: false,
    problems: ['stock is 4, but the orders give 3', 'sold is 1, but the orders give 2'],
  });
});

t.test('a sale in a later format is refused, and left as it is', async (t) => {
  const id = await api.sale({ stock: 5 });
  await api.buy(id);
  const key = `seckill:{${id}}:sale`;
  const later = JSON.stringify({ ...JSON.parse(await redis.client.get(key)), format: 2 });
  await redis.client.set(key, later);
  t.equal(outcomeOf(await api.buy(id)), 'unavailable');
  t.equal(await redis.client.get(key), later);
  t.ok(api.logs.some(({ problem }) => /format 2: upgrade/.test(problem)));
});

t.test('a log with lines missing fails its audit, and the rest can still be read', async (t) => {
  const id = await api.sale({ stock: 5 });
  for (const buyer of 'abcd') await api.buy(id, { buyer });
  await redis.client.xdel(`seckill:{${id}}:log`, '3-0');
  t.strictSame(
    (await api.orders(id)).map(({ buyer }) => buyer),
    ['a', 'c', 'd'],
  );
  const { body } = await api.operate('GET', `/sales/${id}/events?limit=3`);
  t.strictSame(
    body.events.map(({ id }) => id.split('-')[1]),
    ['1', '2', '4'],
  );
  t.ok((await api.audit(id)).problems.includes('events missing from the log: 1'));
  await redis.client.del(`seckill:{${id}}:log`);
  t.ok((await api.audit(id)).problems.includes('events missing from the log: 5'));
});
