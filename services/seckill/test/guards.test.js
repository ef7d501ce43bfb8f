import t from 'tap';
import { Attempt } from '#dist/services/seckill/sales/attempt.js';
import { StaleSale } from '#dist/services/seckill/store/stock-store.js';
import { useRedis, useReplica, useStrategy } from './support.js';

const redis = await useRedis(t);
const api = await useReplica(t, redis.env);

/** A sale of 5 units, as a strategy sees it. */
async function openSale(t) {
  const id = await api.sale({ stock: 5 });
  const { read, settle } = await useStrategy(t, redis, id);
  const attempt = () => new Attempt('', '', 1, '', Date.now() + 60_000, false);
  return { id, read, settle: async (guards) => (await settle([attempt()], guards))[0] };
}

t.test('a request for a sale that was deleted buys nothing from its successor', async (t) => {
  const { id, settle } = await openSale(t);
  await api.operate('DELETE', `/sales/${id}`);
  await api.sale({ stock: 5 }, id);
  t.type(await settle().catch((error) => error), StaleSale);
  t.equal((await api.stock(id)).sold, 0);
});

t.test('stock that was read before a withdrawal no longer counts', async (t) => {
  const { id, read, settle } = await openSale(t);
  const { stock: seen } = await read();
  await api.operate('POST', `/sales/${id}/restock`, { quantity: -5 }, { key: 'withdraw' });
  t.type(await settle({ seen }).catch((error) => error), StaleSale);
  t.has(await api.stock(id), { stock: 0, sold: 0 });
});

t.test('of two who read the same version, only the first may write', async (t) => {
  const { read, settle } = await openSale(t);
  const { version } = await read();
  t.has(await settle({ version }), { code: 'won' });
  t.has(await settle({ version }), { conflict: true });
});

t.test('a holder may not write once a later fence has read', async (t) => {
  const { read, settle } = await openSale(t);
  await read({ fence: 9 });
  await read({ fence: 10 });
  t.has(await settle({ fence: 9 }), { conflict: true });
  t.has(await settle({ fence: 10 }), { code: 'won' });
});
