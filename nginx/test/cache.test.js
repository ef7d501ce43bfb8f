import t from 'tap';
import { outcomeOf, tally, times } from '../../test-support/api.js';
import { waitFor } from '../../test-support/wait-for.js';
import { useCluster } from './support.js';

t.jobs = 10;
const { api } = await useCluster(t);
const isHit = ({ headers }) => headers['x-cache'] === 'HIT';

/** Waits for an answer from the cache early in a second, when it has most of its life before it. */
const untilCached = (id, query) =>
  waitFor('a cached sold_out', async () => {
    const reply = await api.buy(id, query);
    return isHit(reply) && Date.now() % 1000 < 400 && reply;
  });

t.test('sold_out is answered by nginx, whoever asks and however', async (t) => {
  const id = await api.sale({ stock: 3 });
  t.strictSame(tally(await times(50, (n) => api.buy(id, { buyer: `b${n}` }))), { won: 3, sold_out: 47 });
  t.has(await untilCached(id), {
    status: 409,
    headers: { 'content-type': 'application/json' },
    body: { code: 'sold_out' },
  });
  for (const path of [`quantity=2&id=${id}&buyer=%E4%B9%B0`, `buyer=x&quantity=1&id=${id}`]) {
    for (const method of ['GET', 'POST']) {
      t.ok(await waitFor('a hit', async () => isHit(await api.call(method, `/kill?${path}`))), `${method} ${path}`);
    }
  }
  t.equal((await api.buy(id, { method: 'HEAD' })).status, 405);
});

t.test('nothing else is cached', async (t) => {
  const limited = await api.sale({ stock: 2, limitPerBuyer: 1 });
  const atomic = await api.sale({ stock: 0, strategy: 'atomic' });
  const replies = [];
  for (let round = 0; round < 5; round++) {
    replies.push(await api.buy(limited, { buyer: 'ann' }), await api.buy(limited, { buyer: 'bob', quantity: 2 }));
    replies.push(await api.buy(atomic), await api.buy('absent'));
  }
  t.strictSame(replies.filter(isHit), []);
  t.equal((await api.buy(limited, { method: 'HEAD', buyer: 'bob' })).status, 405);
  t.equal(outcomeOf(await api.buy(limited, { buyer: 'bob' })), 'won');
});

const reopenings = {
  'a restock': (id) => api.operate('POST', `/sales/${id}/restock`, { quantity: 1 }),
  'the later of two restocks': (id) =>
    Promise.race([1, 2].map(() => api.operate('POST', `/sales/${id}/restock`, { quantity: 1 }))),
  'a delete and a new sale': async (id) => {
    await api.operate('DELETE', `/sales/${id}`);
    await api.sale({ stock: 1 }, id);
  },
  'a new sale made while the delete is still waiting': async (id) => {
    void api.operate('DELETE', `/sales/${id}`);
    await waitFor('the sale to go', async () => (await api.stock(id)).code === 'unknown_sale', { everyMs: 2 });
    await api.sale({ stock: 1 }, id);
  },
};
for (const [what, reopen] of Object.entries(reopenings)) {
  t.test(`the first purchase after ${what} can win`, async (t) => {
    const id = await api.sale({ stock: 0 });
    await untilCached(id);
    await reopen(id);
    t.equal(outcomeOf(await api.buy(id)), 'won');
  });
}

t.test('a pause is in force at the edge when it is answered', async (t) => {
  const id = await api.sale({ stock: 0 });
  await untilCached(id);
  await api.operate('PATCH', `/sales/${id}`, { paused: true });
  t.equal(outcomeOf(await api.buy(id)), 'paused');
});

t.test('a winner who retries gets the order, whatever the key', async (t) => {
  const id = await api.sale({ stock: 2 });
  const keys = ['0', ':'];
  const orders = await Promise.all(keys.map(async (key) => (await api.buy(id, { key })).body.orderId));
  await untilCached(id);
  t.strictSame(await Promise.all(keys.map(async (key) => (await api.buy(id, { key })).body.orderId)), orders);
});

t.test("one sale's sold_out is never served for another", async (t) => {
  await api.sale({ stock: 0 }, 'a');
  await api.sale({ stock: 100 }, 'b');
  await api.sale({ stock: 100 }, 'A');
  await untilCached('a');
  const outcome = async (query, body) => outcomeOf(await api.call('POST', `/kill?${query}`, { body }));
  for (const query of ['ID=a&id=b', 'id=a&id=b', 'id=b&id=a', 'id=a;id=b'])
    t.equal(await outcome(query), 'invalid_request', query);
  for (const query of ['id=%62', 'id=A', 'buyer=id=a&id=b', 'id=b&buyer=%26id=a'])
    t.equal(await outcome(query), 'won', query);
  t.equal(await outcome('id=a', { id: 'b' }), 'invalid_request');
  t.equal(await outcome('id=%61'), 'sold_out');
  for (let round = 0; round < 3; round++) t.equal(await outcome('buyer=x', { id: 'a' }), 'sold_out');
  t.equal(await outcome('buyer=x', { id: 'b' }), 'won');
});

t.test('each variant has a cache entry of its own', async (t) => {
  const id = await api.sale({ variants: { S: 0, M: 9 } });
  await untilCached(id, { variant: 'S' });
  t.ok(await waitFor('a hit', async () => isHit(await api.call('GET', `/kill?variant=S&buyer=x&id=${id}`))));
  t.equal(outcomeOf(await api.buy(id, { variant: 'M' })), 'won');
  t.equal(outcomeOf(await api.buy(id)), 'invalid_request');
  await untilCached(id, { variant: 'S' });
  await api.operate('POST', `/sales/${id}/restock`, { quantity: 1, variant: 'S' });
  t.equal(outcomeOf(await api.buy(id, { variant: 'S' })), 'won');
});

t.test('a sold_out that reaches nginx late is not kept', async (t) => {
  const id = await api.sale({ stock: 0, lab: { workMs: 1100 } });
  t.strictSame([await api.buy(id), await api.buy(id), await api.buy(id)].filter(isHit), []);
});
