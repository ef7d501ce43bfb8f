import t from 'tap';
import { startNativeCluster } from '#dist/infra/native/index.js';
import { readNginxSettings } from '#dist/infra/nginx/settings.js';
import { apiOf, outcomeOf, tally, times } from '../../test-support/api.js';
import { waitFor } from '../../test-support/wait-for.js';

const SHOP = 'https://shop.example';
const LONG = `https://${'a-long-name.'.repeat(12)}example:8443`;
t.setTimeout(120_000);

async function start(t, env, replicas = 1) {
  const cluster = await startNativeCluster({ replicas, env });
  t.teardown(cluster.stop);
  return { cluster, api: apiOf(cluster) };
}

t.test('settings are read as people type them', async (t) => {
  for (const text of ['20', '20/s', '20r/s', ' 20 / Second ']) {
    t.same(readNginxSettings({ SECKILL_RATE_LIMIT: text }).rateLimit, { count: 20, per: 's' });
  }
  const env = {
    SECKILL_RATE_LIMIT: '600/min',
    SECKILL_TRUSTED_PROXIES: '10.0.0.0/8, ::1,',
    SECKILL_CORS_ORIGINS: 'HTTPS://Shop.Example:443/ http://bücher.example',
  };
  t.same(readNginxSettings(env), {
    rateLimit: { count: 600, per: 'm' },
    trustedProxies: ['10.0.0.0/8', '::1'],
    corsOrigins: [SHOP, 'http://xn--bcher-kva.example'],
  });
});

t.test('nothing but a setting reaches the configuration', async (t) => {
  const refused = {
    SECKILL_RATE_LIMIT: ['0', '-1', '1.5', '5/h', '5r/s;'],
    SECKILL_TRUSTED_PROXIES: ['balancer', '10.0.0.0/33', '10.0.0.1;'],
    SECKILL_CORS_ORIGINS: [
      'shop.example',
      `${SHOP}/cart`,
      'https://*.example',
      'https://a";b',
      'https://$host',
      'null',
    ],
  };
  for (const [name, values] of Object.entries(refused)) {
    for (const value of values) t.throws(() => readNginxSettings({ [name]: value }), new RegExp(name), value);
  }
});

t.test('CORS covers the replicas, the cache and nginx itself, for the origins that are set', async (t) => {
  const { cluster, api } = await start(t, { SECKILL_CORS_ORIGINS: `${SHOP},${LONG}` });
  const from = (origin) => ({ headers: { origin } });
  const allows = ({ status, headers }, expected, origin = SHOP) =>
    t.same(
      [status, headers['access-control-allow-origin'], headers['access-control-expose-headers'], headers.vary],
      [expected, origin, 'Retry-After, X-Cache', 'Origin'],
    );
  const id = await api.sale({ stock: 1 });

  const preflight = await api.call('OPTIONS', `/kill?id=${id}`, from(SHOP));
  allows(preflight, 204);
  t.match(preflight.headers['access-control-allow-headers'], /Authorization.*Idempotency-Key/);
  t.match(preflight.headers['access-control-allow-methods'], /POST/);
  allows(await api.buy(id, from(SHOP)), 201);

  const cached = (origin) =>
    waitFor('a cached reply', async () => {
      const reply = await api.buy(id, from(origin));
      return reply.headers['x-cache'] === 'HIT' && reply;
    });
  allows(await cached(SHOP), 409);
  allows(await cached(LONG), 409, LONG);
  for (const stranger of ['https://shopxexample', `${SHOP}.other.example`, 'null']) {
    t.equal((await cached(stranger)).headers['access-control-allow-origin'], undefined);
  }

  allows(await api.call('POST', '/kill', { ...from(SHOP), body: { padding: 'x'.repeat(20_000) } }), 413);
  await cluster.processes('replica')[0].kill();
  allows(await api.buy('other', from(SHOP)), 503);
});

t.test('a purchase that goes on to a second replica is counted once, and has one CORS origin', async (t) => {
  const { cluster, api } = await start(t, { SECKILL_RATE_LIMIT: '6/m', SECKILL_CORS_ORIGINS: '*' }, 2);
  const id = await api.sale({ stock: 100 });
  await cluster.processes('replica')[0].kill();
  // Without a trusted proxy, the client's word for its address counts for nothing.
  const buy = (index) => api.buy(id, { headers: { origin: SHOP, 'x-forwarded-for': `192.0.2.${index}` } });
  const replies = await times(10, buy);
  t.same(tally(replies), { won: 6, too_many_requests: 4 });
  t.same(
    replies.map(({ headers }) => headers['access-control-allow-origin']),
    Array(10).fill('*'),
  );
  t.equal(replies.find(({ status }) => status === 429).headers['retry-after'], '1');
  t.match(await api.stock(id), { sold: 6 }, 'other routes are not limited');
});

t.test('behind a trusted proxy, each real address has its own limit', async (t) => {
  const { api } = await start(t, { SECKILL_RATE_LIMIT: '1/m', SECKILL_TRUSTED_PROXIES: '127.0.0.1,10.0.0.0/8' });
  const id = await api.sale({ stock: 2 });
  const via = async (chain) => outcomeOf(await api.buy(id, { headers: { 'x-forwarded-for': chain } }));
  t.equal(await via('192.0.2.1'), 'won');
  t.equal(await via('192.0.2.2, 10.1.1.1'), 'won');
  t.equal(await via('192.0.2.9, 192.0.2.2'), 'too_many_requests', 'what a client puts in front is ignored');
  t.equal(await via('192.0.2.3'), 'sold_out', 'the first sold_out, which nginx asks for twice, is counted once');
});
