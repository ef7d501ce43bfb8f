import t from 'tap';
import { ask } from '#dist/infra/redis/admin.js';
import { outcomeOf, tally, times } from '../../../test-support/api.js';
import { waitFor } from '../../../test-support/wait-for.js';
import { inSeconds, useRedis, useRelay, useReplica } from './support.js';

t.jobs = 3;

/** A primary and two replicas with no sentinel, so that nothing fails over while a test holds a replica back. */
async function usePrimary(t) {
  const [primary, ...followers] = await times(3, () => useRedis(t));
  await primary.client.config('SET', 'repl-timeout', 60);
  for (const { client } of followers) {
    await client.config('SET', 'masterauth', primary.password);
    await client.replicaof('127.0.0.1', primary.seeds[0].port);
  }
  await primary.client.set('in-step', 1);
  await waitFor('both replicas', async () => (await primary.client.wait(2, 50)) === 2);
  const relay = await useRelay(t, primary.url);
  const api = await useReplica(t, { SECKILL_REDIS_URL: relay.url, SECKILL_REDIS_WAIT: 'true' });
  const untilReady = () => waitFor('the replica', async () => (await api.call('GET', '/readyz')).status === 200);
  return { primary, followers: followers.map(({ processes }) => processes()[0]), relay, api, untilReady };
}

t.test('an order is acknowledged only once every connected replica has it, and so is its replay', async (t) => {
  const { primary, followers, api } = await usePrimary(t);
  const id = await api.sale({ stock: 5 });
  await primary.client.script('FLUSH');
  await followers[0].freeze();
  t.equal(outcomeOf(await api.buy(id, { key: 'k' })), 'outcome_unknown');

  const fresh = await useReplica(t, { ...primary.env, SECKILL_REDIS_WAIT: 'true' });
  const offset = async () => Number(/master_repl_offset:(\d+)/.exec(await primary.client.info('replication'))[1]);
  const before = await offset();
  t.equal(outcomeOf(await fresh.buy(id, { key: 'k' })), 'outcome_unknown', 'on a connection that has written nothing');
  t.ok((await offset()) - before > 50, 'the replay made a write of its own, which a ping is too short to be');
  t.equal((await api.operate('GET', `/sales/${id}/events`)).status, 503, 'the feed does not show what could be lost');

  await followers[0].resume();
  t.has((await fresh.buy(id, { key: 'k' })).body, { sold: 1 });
});

t.test('one replica is enough soon after the other has gone, and none is not', async (t) => {
  const { followers, api } = await usePrimary(t);
  const id = await api.sale({ stock: 5 });
  await followers[0].kill();
  await waitFor('selling to resume', async () => outcomeOf(await api.buy(id, { key: 'k' })) === 'won');
  t.equal((await api.stock(id)).sold, 1);
  await followers[1].kill();
  t.match(outcomeOf(await api.buy(id)), /^(outcome_unknown|unavailable)$/);
});

t.test('with no replica to wait for, it is not ready, and a purchase takes nothing', async (t) => {
  const { env } = await useRedis(t);
  const id = await (await useReplica(t, env)).sale({ stock: 5 });
  const api = await useReplica(t, { ...env, SECKILL_REDIS_WAIT: 'true' });
  t.match(await api.call('GET', '/readyz'), { status: 503, body: { message: /no replica.*SECKILL_REDIS_WAIT/ } });
  t.equal(outcomeOf(await api.buy(id)), 'unavailable');
  t.equal((await api.stock(id)).stock, 5);
});

t.test('a primary that was demoted is still asked, so that its refusal can send the replica on', async (t) => {
  const [demoted, successor] = await times(2, () => useRedis(t));
  const id = await (await useReplica(t, demoted.env)).sale({ stock: 5 });
  await demoted.client.replicaof('127.0.0.1', successor.seeds[0].port);
  const api = await useReplica(t, { ...demoted.env, SECKILL_REDIS_WAIT: 'true' });
  t.equal(outcomeOf(await api.buy(id)), 'unavailable');
  t.match(api.logs.at(-1).problem, 'READONLY');
});

t.test('a Cluster with one shard that has no replica is ready, and sells on the others', async (t) => {
  const redis = await useRedis(t, 'cluster');
  const api = await useReplica(t, redis.env);
  const ids = await times(12, (n) => api.sale({ stock: 5 }, `sale-${n}`));
  for (const node of redis.processes('data')) if (['data-4', 'data-7'].includes(node.name)) await node.kill();
  const fresh = await useReplica(t, redis.env);
  t.equal((await fresh.call('GET', '/readyz')).status, 200);
  t.strictSame(Object.keys(tally(await times(12, (n) => fresh.buy(ids[n])))).sort(), ['unavailable', 'won']);
});

t.test('a primary that has just lost one replica to a promotion acknowledges nothing with the other', async (t) => {
  const { primary, followers, api } = await usePrimary(t);
  const id = await api.sale({ stock: 5 });
  const idle = await useReplica(t, { ...primary.env, SECKILL_REDIS_WAIT: 'true' });
  await ask(followers[0].url, 'REPLICAOF', 'NO', 'ONE');
  await waitFor('it to leave', async () => /connected_slaves:1/.test(await primary.client.info('replication')));
  for (const reply of await Promise.all([api.buy(id), idle.buy(id)]))
    t.match(outcomeOf(reply), /^(outcome_unknown|unavailable)$/);
});

t.test('a full Redis still gives replays and the feed', async (t) => {
  const { primary, api } = await usePrimary(t);
  const id = await api.sale({ stock: 5 });
  await api.buy(id, { key: 'k' });
  await primary.client.config('SET', 'maxmemory', 1);
  t.strictSame([await api.buy(id), await api.buy(id, { key: 'k' })].map(outcomeOf), ['unavailable', 'won']);
  t.equal((await api.events(id)).length, 2);
});

t.test('a full Redis takes no order that shares its call with a refusal', async (t) => {
  const { primary, api } = await usePrimary(t);
  const ids = await times(40, (n) => api.sale({ stock: 5, ...(n % 4 < 3 && { startsAt: inSeconds(3600) }) }));
  const buyInEach = async () => tally(await times(40, (n) => api.buy(ids[n])));
  t.strictSame(await buyInEach(), { not_started: 30, won: 10 });
  await primary.client.config('SET', 'maxmemory', 1);
  t.notOk((await buyInEach()).won);
});

t.test('a connection that drops between the script and its WAIT makes the outcome unknown', async (t) => {
  const { relay, api, untilReady } = await usePrimary(t);
  const id = await api.sale({ stock: 5 });
  relay.dropAt(/\bwait\b/i, /^:/);
  t.equal(outcomeOf(await api.buy(id, { key: 'k' })), 'outcome_unknown');
  await untilReady();
  t.has((await api.buy(id, { key: 'k' })).body, { sold: 1 });
});

t.test('WAIT is paid once a batch', async (t) => {
  const { primary, api } = await usePrimary(t);
  const id = await api.sale({ stock: 500, lab: { workMs: 50 } });
  await api.buy(id);
  await primary.client.config('RESETSTAT');
  t.strictSame(tally(await times(200, () => api.buy(id))), { won: 200 });
  const stats = await primary.client.info('commandstats');
  const calls = (command) => Number(new RegExp(`cmdstat_${command}:calls=(\\d+)`).exec(stats)[1]);
  t.equal(calls('wait'), calls('evalsha'));
  t.ok(calls('wait') < 100);
});

for (const mode of ['sentinel', 'cluster']) {
  t.test(`every route works on ${mode}`, async (t) => {
    const redis = await useRedis(t, mode);
    const api = await useReplica(t, redis.env);
    const ids = await times(12, (n) => api.sale({ variants: { S: 3 }, holdSeconds: 2, open: n % 2 === 0 }));
    t.strictSame(
      (await api.operate('GET', '/sales')).body.sales.map(({ id }) => id),
      ids.toSorted(),
    );
    t.equal((await api.call('GET', '/sales')).body.sales.length, 6);
    t.has((await api.call('GET', '/readyz')).body.durability, { appendfsync: 'always', waitsForReplicas: true });

    await Promise.all(
      ids.map(async (id) => {
        const buy = async (buyer) => (await api.buy(id, { token: api.tokenFor(buyer), variant: 'S' })).body.orderId;
        const act = (orderId, verb, body) => api.operate('POST', `/sales/${id}/orders/${orderId}/${verb}`, body);
        const [paid, dropped] = [await buy('ann'), await buy('bob'), await buy('cy')];
        await act(paid, 'extend', { seconds: 60 });
        await act(paid, 'confirm');
        await act(dropped, 'cancel');
        await api.operate('POST', `/sales/${id}/restock`, { quantity: 1, variant: 'S' });
        await api.operate('PATCH', `/sales/${id}`, { paused: true });
        await waitFor('the last hold to expire', async () => (await api.stock(id)).held === 0);

        t.match((await api.orders(id)).map(({ status }) => status).join(), /^confirmed,(cancelled|expired),expired$/);
        t.equal((await api.operate('GET', `/sales/${id}/orders?buyer=ann`)).body.orders[0].orderId, paid);
        t.equal((await api.operate('GET', `/sales/${id}/orders/${paid}`)).body.buyer, 'ann');
        t.equal((await api.events(id)).length, 10);
        t.has(await api.audit(id), { ok: true, recorded: { stock: 3, sold: 1 } });
        t.equal((await api.operate('DELETE', `/sales/${id}?force=true`)).status, 204);
      }),
    );
    t.strictSame((await api.operate('GET', '/sales')).body.sales, []);
    for (const { url } of redis.processes('data')) t.notMatch(await ask(url, 'INFO', 'errorstats'), /CROSSSLOT/);
  });
}
