import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import t from 'tap';
import { codes } from '#dist/services/seckill/errors.js';
import { apiOf, outcomeOf, tally, times } from '../../test-support/api.js';
import { waitFor } from '../../test-support/wait-for.js';
import { useCluster } from './support.js';

t.jobs = 2;

t.test('a request in a frozen replica does not buy when that wakes past the deadline', async (t) => {
  const { cluster, api, replicas } = await useCluster(t, { replicas: 1 });
  const id = await api.sale({ stock: 5 });
  await api.buy(id);
  await replicas[0].freeze();
  const forged = { 'x-edge': String(Date.now() / 1000 + 3600) };
  const timedOut = api.buy(id, { key: 'k', headers: forged });
  t.has(await timedOut, { status: 502, body: { code: 'outcome_unknown' } });
  await replicas[0].resume();

  const direct = apiOf({ ...cluster, url: replicas[0].url });
  const refusals = /^seckill_purchases_total\{outcome="(busy|unavailable)"\} 1/m;
  await waitFor('the old request to be refused', async () =>
    refusals.test((await direct.call('GET', '/metrics')).body),
  );
  await waitFor('Redis', async () => (await api.call('GET', '/readyz')).status === 200);
  t.equal((await api.stock(id)).sold, 1);
  t.equal((await api.call('GET', '/metrics')).status, 404, 'metrics are not served through nginx');
});

const { cluster, api, replicas, steps, untilStep } = await useCluster(t);

await t.test('a GET whose replica dies after the write is not sent to the other', async (t) => {
  const id = await api.sale({ stock: 1, strategy: 'lua-release', lab: { workMs: 500 } });
  const [lockNode] = cluster.processes('lock');
  const buying = api.buy(id, { method: 'GET' });
  await untilStep(id, 'working');
  // The holder cannot release, so it cannot reply.
  await lockNode.freeze();
  const { replica } = await untilStep(id, 'wrote');
  await replica.kill();
  await lockNode.resume();
  t.has(await buying, { status: 502, body: { code: 'outcome_unknown', message: codes.outcome_unknown.message } });
  t.has(await api.stock(id), { stock: 0, sold: 1 });
  await replica.start();
});

await t.test('a DELETE whose replica dies after the write is unknown', async (t) => {
  const id = await api.sale({ stock: 0 });
  // It waits a second for the edge before it answers.
  const deleting = api.operate('DELETE', `/sales/${id}`);
  await waitFor('the sale to go', async () => (await api.stock(id)).code === 'unknown_sale', { everyMs: 2 });
  await Promise.all(replicas.map((replica) => replica.kill()));
  t.equal(outcomeOf(await deleting), 'outcome_unknown');
  await Promise.all(replicas.map((replica) => replica.start()));
});

await t.test('with one replica down, every request goes to the other', async (t) => {
  await replicas[0].kill();
  const id = await api.sale({ stock: 150 });
  const buy = (n) =>
    n % 3 ? api.buy(id, { method: n % 2 ? 'GET' : 'POST' }) : api.call('POST', '/kill', { body: { id }, key: `k${n}` });
  t.strictSame(tally(await times(200, buy)), { won: 150, sold_out: 50 });
  t.strictSame(
    new Set((await times(6, () => api.buy(id, { method: 'HEAD' }))).map(({ status }) => status)),
    new Set([405]),
  );
  t.strictSame(new Set((await times(6, () => api.stock(id))).map(({ sold }) => sold)), new Set([150]));
});

await t.test('with no replica up, nginx says in JSON that nothing was bought', async (t) => {
  await replicas[1].kill();
  for (const reply of [
    await api.buy('any'),
    await api.buy('any', { method: 'GET', key: 'k' }),
    await api.call('GET', '/stock?id=any'),
  ]) {
    t.has(reply, {
      status: 503,
      headers: { 'retry-after': '1', 'content-type': 'application/json' },
      body: { code: 'unavailable' },
    });
  }
  await Promise.all(replicas.map((replica) => replica.start()));
  const answered = await times(20, async () => (await api.call('GET', '/readyz')).body.replica);
  t.equal(new Set(answered).size, 2, 'and neither replica was ejected');
});

await t.test("nginx's own refusals are JSON", async (t) => {
  for (const path of ['/kill?id=a', '/sales/a/restock']) {
    t.match(await api.call('POST', path, { body: 'x'.repeat(16_385) }), {
      status: 413,
      body: { code: 'invalid_request', message: /16384/ },
    });
  }
  t.has(await api.call('GET', `/kill?id=${'a'.repeat(9000)}`), { status: 400, body: { code: 'invalid_request' } });
  t.has(await api.buy('a', { headers: { cookie: 'x'.repeat(9000) } }), {
    status: 400,
    body: { code: 'invalid_request' },
  });
  const large = Object.fromEntries(['a', 'b', 'c'].map((name) => [name, 'x'.repeat(7000)]));
  t.equal(outcomeOf(await api.buy('absent', { headers: large })), 'unknown_sale');
  t.has(await api.call('GET', '/%zz'), { status: 400, body: { code: 'invalid_request' } });
  t.has(await api.call('GET', '/nowhere'), { status: 404, body: { code: 'not_found' } });
});

await t.test('a buyer typed into the URL as it stands is the same buyer, or is refused', async (t) => {
  const id = await api.sale({ stock: 5, limitPerBuyer: 1 });
  await api.buy(id, { buyer: 'é' });
  for (const buyer of ['é', '%E9']) {
    const socket = connect(Number(new URL(cluster.url).port), '127.0.0.1');
    await once(socket, 'connect');
    socket.write(`GET /kill?id=${id}&buyer=${buyer} HTTP/1.0\r\n\r\n`);
    t.match(await text(socket), /"code":"(limit_reached|invalid_request)"/, buyer);
  }
});

await t.test('a client that hangs up on nginx leaves the queue for the lock', async (t) => {
  const id = await api.sale({ stock: 5, strategy: 'setnx-double-check', lab: { workMs: 700 } });
  const holder = api.buy(id, { buyer: 'holder' });
  await untilStep(id, 'working');
  const hangUp = new AbortController();
  const leavers = ['GET', 'POST'].map((method) =>
    api.buy(id, { method, buyer: 'leaver', signal: hangUp.signal }).catch(() => {}),
  );
  await waitFor('both to queue', () => steps.filter(({ buyer }) => buyer === 'leaver').length === 2, { everyMs: 2 });
  hangUp.abort();
  await Promise.all([holder, ...leavers]);
  await api.buy(id, { buyer: 'next' });
  t.strictSame(
    [...new Set(steps.filter((step) => step.sale === id && step.trace === 'locked').map(({ buyer }) => buyer))],
    ['holder', 'next'],
  );
});

await t.test('SIGTERM lets a replica finish the request in hand', async (t) => {
  const id = await api.sale({ stock: 1, lab: { workMs: 1000 } });
  const buying = api.buy(id);
  const { replica } = await untilStep(id, 'working');
  await replica.kill('SIGTERM');
  t.equal(outcomeOf(await buying), 'won');
});
