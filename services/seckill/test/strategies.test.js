// The contract that every strategy in the registry keeps.
import pg from 'pg';
import t from 'tap';
import { startPostgres } from '#dist/infra/native/postgres.js';
import { startZooKeeper } from '#dist/infra/native/zookeeper.js';
import { strategies } from '#dist/services/seckill/strategies/index.js';
import { outcomeOf, tally, times } from '../../../test-support/api.js';
import { waitFor } from '../../../test-support/wait-for.js';
import { inSeconds, useRedis, useReplica } from './support.js';

const [redis, ...lockNodes] = await times(7, () => useRedis(t));
const services = await Promise.all([startZooKeeper(), startZooKeeper(), startPostgres()]);
t.teardown(() => Promise.all(services.map((service) => service.stop())));
const [zookeeper, otherZookeeper, postgres] = services;
const admin = new pg.Client(postgres.url);
await admin.connect();
await admin.query('CREATE DATABASE other').finally(() => admin.end());

const replicaOn = (nodes, zookeeperUrl, postgresUrl) =>
  useReplica(t, {
    ...redis.env,
    SECKILL_LOCK_URLS: nodes.map(({ url }) => url).join(),
    SECKILL_ZOOKEEPER_URL: zookeeperUrl,
    SECKILL_POSTGRES_URL: postgresUrl,
  });
const [api, peer] = await times(2, () => replicaOn(lockNodes.slice(0, 3), zookeeper.url, postgres.url));
/** Sells from the same stock, and takes its locks elsewhere. */
const stranger = await replicaOn(
  lockNodes.slice(3),
  otherZookeeper.url,
  Object.assign(new URL(postgres.url), { pathname: '/other' }).href,
);

const GUARDED_BY_THE_STORE = ['fenced', 'optimistic', 'atomic', 'batched'];
const WITHOUT_A_LOCK = ['none', 'optimistic', 'atomic', 'batched'];
const stepsOf = (replica, sale, step) => replica.logs.filter((line) => line.sale === sale && line.trace === step);
const untilWorking = (replica, sale) =>
  waitFor('the holder to be at work', () => stepsOf(replica, sale, 'working').length, { everyMs: 2 });

async function insist(replica, id, options) {
  for (;;) {
    const reply = await replica.buy(id, options);
    if (reply.body.code !== 'busy') return reply;
  }
}

t.test('the registry is listed, and all of it is available here', async (t) => {
  const { body } = await api.call('GET', '/strategies');
  t.strictSame(
    body.strategies.filter(({ available }) => available).map(({ name }) => name),
    strategies.map(({ name }) => name),
  );
});

for (const { name: strategy, safeUnder } of strategies) {
  const sale = (settings) => api.sale({ strategy, ...settings });

  t.test(`${strategy}: sells in turn down to zero, by the sale's rules`, async (t) => {
    const id = await sale({ stock: 7, limitPerBuyer: 4 });
    const outcomes = [];
    for (const [buyer, quantity] of [
      ['a', 3],
      ['a', 2],
      ['b', 1],
      ['c', 4],
      ['c', 3],
      ['d', 1],
    ]) {
      outcomes.push(outcomeOf(await [api, peer][outcomes.length % 2].buy(id, { buyer, quantity })));
    }
    t.strictSame(outcomes, ['won', 'limit_reached', 'won', 'insufficient_stock', 'won', 'sold_out']);
    t.strictSame(stepsOf(api, id, 'wrote'), [], 'a sale without `lab` has no trace');
    await stranger.buy(await sale({ stock: 1 }));
  });

  t.test(`${strategy}: a replay gives the same order after sell-out, while paused and after the end`, async (t) => {
    const id = await sale({ stock: 1 });
    const { orderId } = (await api.buy(id, { key: '0' })).body;
    for (const changes of [{ limitPerBuyer: null }, { paused: true }, { endsAt: inSeconds(-1) }]) {
      await peer.operate('PATCH', `/sales/${id}`, changes);
      t.has(await peer.buy(id, { key: '0' }), { status: 201, body: { orderId, sold: 1 } });
    }
  });

  t.test(`${strategy}: a cancelled hold goes back on sale`, async (t) => {
    const isSplit = strategy === 'segmented';
    const variant = isSplit ? {} : { variant: 'S' };
    const id = await sale({ holdSeconds: 60, ...(isSplit ? { stock: 2 } : { variants: { S: 2, M: 9 } }) });
    const { orderId } = (await api.buy(id, { quantity: 2, ...variant })).body;
    t.equal(outcomeOf(await peer.buy(id, variant)), 'sold_out');
    await api.operate('POST', `/sales/${id}/orders/${orderId}/cancel`);
    t.has((await peer.buy(id, { quantity: 2, ...variant })).body, { status: 'held' });
    t.equal((await api.audit(id)).ok, true);
  });

  for (const [condition, replicas] of [
    ['one-replica', [api]],
    ['replicas', [api, peer]],
  ]) {
    if (!safeUnder.includes(condition)) continue;
    t.test(`${strategy}: a rush sells exactly the stock (${condition})`, async (t) => {
      const id = await sale({ stock: 10, lab: { workMs: 2, retryMs: 2 } });
      const replies = await times(30, (n) => insist(replicas[n % replicas.length], id, { buyer: `b${n}` }));
      t.strictSame(tally(replies), { won: 10, sold_out: 20 });
      t.has(await api.stock(id), { stock: 0, sold: 10 });
    });
  }

  const isGuarded = GUARDED_BY_THE_STORE.includes(strategy);
  t.test(`${strategy}: ${isGuarded ? 'holds' : 'oversells'} with its lock taken away`, async (t) => {
    const id = await sale({ stock: 1, lab: { workMs: 400 } });
    await Promise.all([api.buy(id), stranger.buy(id)]);
    t.has(await api.stock(id), isGuarded ? { stock: 0, sold: 1 } : { stock: -1, sold: 2 });
    t.equal((await api.audit(id)).ok, isGuarded);
  });

  t.test(`${strategy}: units withdrawn after its read are not sold`, async (t) => {
    const id = await sale({ stock: 1, lab: { workMs: 300 } });
    const buying = api.buy(id);
    await untilWorking(api, id);
    await peer.operate('POST', `/sales/${id}/restock`, { quantity: -1 });
    await buying;
    t.equal((await api.stock(id)).stock, 0);
  });

  if (WITHOUT_A_LOCK.includes(strategy)) continue;

  t.test(`${strategy}: a client that hangs up leaves the queue`, async (t) => {
    const id = await sale({ stock: 5, lab: { workMs: 400, segments: 1 } });
    const depth = async () => Number(/^seckill_queue_depth (\d+)/m.exec((await api.call('GET', '/metrics')).body)[1]);
    const holder = api.buy(id, { buyer: 'holder' });
    await untilWorking(api, id);
    const hangUp = new AbortController();
    const leaver = api.buy(id, { buyer: 'leaver', signal: hangUp.signal }).catch(() => {});
    await waitFor('the leaver to queue', async () => (await depth()) === 2, { everyMs: 2 });
    hangUp.abort();
    await Promise.all([holder, leaver]);
    await api.buy(id, { buyer: 'next' });
    t.strictSame(
      (await api.orders(id)).map(({ buyer }) => buyer),
      ['holder', 'next'],
    );
  });
}

t.test('a slow holder is safe exactly where the registry says so', async (t) => {
  const results = await Promise.all(
    strategies.map(async ({ name: strategy }) => {
      const id = await api.sale({ strategy, stock: 1, lab: { workMs: 1600, leaseMs: 900 } });
      await Promise.all([api.buy(id), peer.buy(id)]);
      return (await api.stock(id)).sold === 1 ? [strategy] : [];
    }),
  );
  t.strictSame(
    results.flat(),
    strategies.filter(({ safeUnder }) => safeUnder.includes('slow-holder')).map(({ name }) => name),
  );
});

t.test("a late holder frees its successor's lock, unless it compares first", async (t) => {
  const foreignReleases = async (strategy) => {
    const id = await api.sale({ strategy, stock: 5, lab: { workMs: 900, leaseMs: 600 } });
    t.strictSame(tally(await times(2, () => api.buy(id))), { won: 2 });
    return stepsOf(api, id, 'released').filter(({ foreign }) => foreign).length;
  };
  t.strictSame(await Promise.all(['setnx', 'setnx-double-check', 'lua-release'].map(foreignReleases)), [1, 1, 0]);
});

t.test('a lock is awaited for 3 s, and a slow sale holds up no other', async (t) => {
  await Promise.all(
    ['local-mutex', 'setnx', 'redlock', 'watchdog', 'fair-lock', 'zookeeper', 'postgres-row-lock'].map(
      async (strategy) => {
        const slow = await api.sale({ strategy, stock: 50, lab: { workMs: 3800, leaseMs: 10_000, retryMs: 100 } });
        const holder = api.buy(slow);
        await untilWorking(api, slow);
        const waiters = times(25, () => api.buy(slow));
        t.equal(outcomeOf(await api.buy(await api.sale({ strategy, stock: 1 }))), 'won');
        t.strictSame(stepsOf(api, slow, 'wrote'), [], `${strategy}: the other sale did not wait`);
        const refused = await waiters;
        t.strictSame(tally(refused), { busy: 25 }, strategy);
        t.equal(refused[0].headers['retry-after'], '1');
        await holder;
      },
    ),
  );
});

t.test('redlock answers on an even number of nodes that disagree', async (t) => {
  const even = await replicaOn(lockNodes.slice(4), zookeeper.url, postgres.url);
  const { body } = await even.operate('PUT', '/sales/tied', { strategy: 'redlock', stock: 1, open: true });
  await lockNodes[5].client.set(`seckill:lock:tied:${body.incarnation}`, 'another');
  t.equal(outcomeOf(await even.buy('tied')), 'won');
});

t.test('a silent PostgreSQL delays an answer, and no more', async (t) => {
  const id = await stranger.sale({ strategy: 'postgres-row-lock', stock: 2, lab: { workMs: 300 } }, 'silent');
  const buying = stranger.buy(id);
  await untilWorking(stranger, id);
  await postgres.processes()[0].freeze();
  t.equal(outcomeOf(await buying), 'won');
  await postgres.processes()[0].resume();
});

t.test('segmented strands no unit, and refuses variants', async (t) => {
  const id = await api.sale({ strategy: 'segmented', stock: 37, lab: { segments: 8 } });
  await api.operate('POST', `/sales/${id}/restock`, { quantity: -7 });
  await api.operate('POST', `/sales/${id}/restock`, { quantity: 5 });
  t.strictSame(tally(await times(8, (n) => insist([api, peer][n % 2], id, { quantity: 4 }))), { won: 8 });
  t.has((await api.buy(id, { quantity: 3 })).body, { stock: 0, sold: 35 });
  t.strictSame(JSON.parse(await redis.client.get(`seckill:{${id}}:sale`)).segments, Array(8).fill(0));
  const { body } = await api.operate('PUT', '/sales/split', { strategy: 'segmented', variants: { S: 1 } });
  t.match(body.message, /variants cannot be used with the strategy segmented/);
});

t.test('optimistic is not fooled by stock that went down and came back', async (t) => {
  const id = await api.sale({ strategy: 'optimistic', stock: 2, lab: { workMs: 400 } });
  const { orderId } = (await api.buy(id)).body;
  const buying = peer.buy(id);
  await untilWorking(peer, id);
  await api.operate('POST', `/sales/${id}/orders/${orderId}/cancel`, { restock: false });
  t.equal(outcomeOf(await buying), 'won');
  t.strictSame(
    stepsOf(peer, id, 'read').map(({ stock }) => stock),
    [1, 1],
    'it read again, though the stock was the same',
  );
});

t.test('optimistic answers busy when its retries run out', async (t) => {
  const id = await api.sale({ strategy: 'optimistic', stock: 1, lab: { workMs: 100, retryMs: 1 } });
  let reply;
  void peer.buy(id).then((answer) => (reply = answer));
  while (!reply) await api.operate('POST', `/sales/${id}/restock`, { quantity: 1 });
  t.equal(outcomeOf(reply), 'busy');
  t.equal((await api.stock(id)).sold, 0);
});

t.test(
  'an order stands although its lock cannot be released, and a lock that cannot be taken buys nothing',
  async (t) => {
    const names = ['setnx', 'lua-release', 'redlock', 'watchdog', 'zookeeper', 'postgres-row-lock'];
    const ids = await Promise.all(names.map((strategy) => api.sale({ strategy, stock: 5, lab: { workMs: 1000 } })));
    const buying = Promise.all(ids.map((id) => api.buy(id)));
    await Promise.all(ids.map((id) => untilWorking(api, id)));
    await Promise.all([...lockNodes.slice(0, 3), zookeeper, postgres].map((service) => service.processes()[0].kill()));
    t.strictSame(tally(await buying), { won: names.length });

    const refused = await Promise.all(ids.map((id) => api.buy(id)));
    for (const [index, reply] of refused.entries())
      t.match(outcomeOf(reply), names[index] === 'watchdog' ? /^(busy|unavailable)$/ : /^unavailable$/, names[index]);
    for (const id of ids) t.equal((await api.stock(id)).sold, 1);
    t.equal(outcomeOf(await api.buy(await api.sale({ stock: 1 }))), 'won', 'the default strategy needs no lock');
  },
);
