import t from 'tap';
import { outcomeOf, times } from '../../../test-support/api.js';
import { waitFor } from '../../../test-support/wait-for.js';
import { inSeconds, useRedis, useReplica } from './support.js';

t.jobs = 10;
const redis = await useRedis(t);
const api = await useReplica(t, redis.env);

async function hold(settings, query = { buyer: 'ann' }, replica = api) {
  const id = await api.sale({ stock: 2, limitPerBuyer: 1, holdSeconds: 600, ...settings });
  const { body: bought } = await replica.buy(id, query);
  const path = `/sales/${id}/orders/${bought.orderId}`;
  const read = async () => (await api.operate('GET', path)).body;
  return {
    id,
    bought,
    path,
    read,
    act: (verb, body, options) => api.operate('POST', `${path}/${verb}`, body, options),
    expired: () => waitFor('the hold to expire', async () => (await read()).status === 'expired'),
    types: async () => (await api.events(id)).map(({ type }) => type),
  };
}

// The replica shares this process with the tests. The one that floods it, and the one that times it, each run alone.
await t.test('more holds than one sweep takes all come back, each to its own variant', async (t) => {
  const id = await api.sale({ variants: { S: 400, M: 400 }, holdSeconds: 1, limitPerBuyer: 1000 });
  await times(700, (n) => api.buy(id, { buyer: `b${n % 9}`, variant: n % 2 ? 'S' : 'M' }));
  await waitFor('every hold to expire', async () => (await api.stock(id)).sold === 0);
  t.strictSame((await api.stock(id)).variants, {
    S: { stock: 400, sold: 0, total: 400 },
    M: { stock: 400, sold: 0, total: 400 },
  });
  t.equal((await api.events(id)).filter(({ type }) => type === 'expired').length, 700);
  t.equal((await api.audit(id)).ok, true);
});

await t.test('holds expire on a paused sale, with no request, after their replica has gone', async (t) => {
  const taker = await useReplica(t, redis.env);
  const { id, bought } = await hold({ holdSeconds: 2 }, { buyer: 'ann' }, taker);
  await api.operate('PATCH', `/sales/${id}`, { paused: true });
  await taker.stop();
  await waitFor('the sweep', async () => !(await redis.client.exists(`seckill:{${id}}:holds`)));
  const { type, at } = (await api.events(id)).at(-1);
  t.equal(type, 'expired');
  const lateMs = Date.parse(at) - Date.parse(bought.expiresAt);
  t.ok(lateMs >= 0 && lateMs < 2000, `expired ${lateMs} ms after its deadline`);
});

t.test('a hold counts as sold until it is confirmed, and confirming twice is harmless', async (t) => {
  const { id, bought, act, read, types } = await hold({}, { buyer: 'ann', key: 'k' });
  t.equal(bought.status, 'held');
  t.equal(Date.parse(bought.expiresAt) - Date.parse((await read()).createdAt), 600_000);
  t.has(await api.stock(id), { stock: 1, sold: 1, held: 1 });
  await api.operate('PATCH', `/sales/${id}`, { paused: true, endsAt: inSeconds(-1) });

  const confirmed = await act('confirm', { reference: 'pay "1"\u2028' });
  t.has(confirmed, { status: 200, body: { status: 'confirmed', reference: 'pay "1"\u2028' } });
  t.strictSame((await act('confirm')).body, confirmed.body);
  t.strictSame(await api.orders(id), [confirmed.body]);
  t.has(await api.stock(id), { stock: 1, sold: 1, held: 0 });
  t.has((await api.buy(id, { buyer: 'ann', key: 'k' })).body, { orderId: bought.orderId, status: 'confirmed' });
  t.strictSame(await types(), ['created', 'ordered', 'changed', 'confirmed']);
});

t.test('cancels and expiry that meet return the units and the allowance once', async (t) => {
  // From well before the deadline to just after it.
  await times(6, async (round) => {
    const { id, bought, act, types } = await hold({ holdSeconds: 1 });
    await waitFor('the moment', () => Date.now() >= Date.parse(bought.expiresAt) - 20 + round * 6, { everyMs: 1 });
    await times(4, (n) => act('cancel', undefined, n % 2 ? { token: api.tokenFor('ann') } : {}));
    t.has(await api.stock(id), { stock: 2, sold: 0, held: 0 });
    t.match((await types()).join(), /^created,ordered,(cancelled|expired)$/);
    t.strictSame([await api.buy(id, { buyer: 'ann' }), await api.buy(id, { buyer: 'ann' })].map(outcomeOf), [
      'won',
      'limit_reached',
    ]);
  });
});

t.test('a late payment finds the hold expired, even if no sweep has come by', async (t) => {
  const { id, bought, act, read } = await hold({ holdSeconds: 1 });
  await redis.client.del(`seckill:{${id}}:holds`);
  await waitFor('the deadline', () => Date.now() > Date.parse(bought.expiresAt));
  t.equal((await read()).status, 'held');
  t.has(await act('confirm'), { status: 409, body: { code: 'hold_expired' } });
  t.has(await api.stock(id), { stock: 2, held: 0 });
  t.equal((await act('extend', { seconds: 60 })).body.code, 'hold_expired');
});

t.test('revive confirms an expired hold only if the stock and the limit allow', async (t) => {
  const { id, act, expired } = await hold({ holdSeconds: 1 });
  await expired();
  const restock = (quantity) => api.operate('POST', `/sales/${id}/restock`, { quantity });
  t.equal((await act('confirm')).body.code, 'hold_expired');

  await restock(-2);
  t.match((await act('confirm', { revive: true })).body, { code: 'hold_expired', message: /too few units/ });
  await restock(2);

  const second = `/sales/${id}/orders/${(await api.buy(id, { buyer: 'ann' })).body.orderId}`;
  await api.operate('POST', `${second}/confirm`, { revive: true });
  t.match((await act('confirm', { revive: true })).body, { code: 'hold_expired', message: /limit/ });
  await api.operate('POST', `${second}/cancel`);

  const { body } = await act('confirm', { revive: true });
  t.equal(body.status, 'confirmed');
  t.has((await api.buy(id, { buyer: 'ann' })).body, { code: 'limit_reached', orderId: body.orderId });
  t.has(await api.audit(id), { ok: true, recomputed: { stock: 1, sold: 1, held: 0 } });
});

t.test('a buyer who lost the reply can find their order, even after sell-out', async (t) => {
  const token = api.tokenFor('ann');
  const { id, bought } = await hold({ open: false }, { token, key: 'first' });
  t.has((await api.buy(id, { token, key: 'second' })).body, { code: 'limit_reached', orderId: bought.orderId });
  await api.buy(id, { token: api.tokenFor('bob') });
  const { body } = await api.call('GET', `/sales/${id}/orders`, { token });
  t.strictSame([body.orders.map(({ orderId }) => orderId), body.cursor], [[bought.orderId], null]);
});

t.test('extending never shortens a hold, and stops a day after the order', async (t) => {
  const { id, bought, act, read, types } = await hold();
  t.equal((await act('extend', { seconds: 1 })).body.expiresAt, bought.expiresAt);
  for (let n = 0; n < 3; n++) await act('extend', { seconds: 86_400 });
  const { expiresAt, createdAt } = await read();
  t.equal(Date.parse(expiresAt) - Date.parse(createdAt), 86_400_000);
  t.equal((await api.orders(id))[0].expiresAt, expiresAt);
  t.equal((await act('extend', { seconds: 86_401 })).status, 400);
  t.strictSame(await types(), ['created', 'ordered', 'extended']);
});

t.test('an extended hold outlives its first deadline, and expires at its second', async (t) => {
  const { id, act, expired } = await hold({ holdSeconds: 2 });
  const { expiresAt } = (await act('extend', { seconds: 3 })).body;
  await expired();
  t.ok((await api.events(id)).at(-1).at >= expiresAt);
});

t.test('a cancel of an unpaid order does not undo a payment that came first', async (t) => {
  const { id, act } = await hold();
  await act('confirm');
  t.equal((await act('cancel', { ifStatus: 'held' })).body.code, 'status_changed');
  t.equal((await act('cancel', undefined, { token: api.tokenFor('ann') })).body.code, 'status_changed');
  t.equal((await act('extend', { seconds: 5 })).body.code, 'status_changed');

  t.equal((await act('cancel', { restock: false })).body.status, 'cancelled');
  t.has(await api.stock(id), { stock: 1, sold: 0, total: 1 }, 'without restock, the total falls with sold');
  t.equal((await act('confirm', { revive: true })).body.code, 'order_cancelled');
  t.equal((await api.audit(id)).ok, true);
});

t.test("another buyer's order looks like one that does not exist", async (t) => {
  const { id, path, bought, read } = await hold();
  const token = api.tokenFor('bob');
  const absent = await api.call('GET', `${path}9`, { token });
  t.has(absent, { status: 404, body: { code: 'unknown_order' } });
  t.strictSame((await api.call('GET', path, { token })).body, absent.body);
  t.strictSame((await api.call('POST', `${path}/cancel`, { token })).body, absent.body);
  t.equal((await api.call('GET', `/sales/${id}/orders?buyer=ann`, { token })).status, 401);
  for (const orderId of ['junk', bought.orderId.replace(/\d+$/, '1'), '000000000000-2']) {
    t.equal((await api.operate('GET', `/sales/${id}/orders/${orderId}`)).body.code, 'unknown_order', orderId);
    t.equal((await api.operate('POST', `/sales/${id}/orders/${orderId}/cancel`)).body.code, 'unknown_order', orderId);
  }
  const own = { token: api.tokenFor('ann') };
  t.equal((await api.call('POST', `${path}/confirm`, own)).status, 401);
  t.equal((await api.call('POST', `${path}/cancel`, { ...own, body: { restock: false } })).status, 401);
  t.strictSame((await api.call('GET', path, own)).body, await read());
  t.equal((await read()).status, 'held');
});
