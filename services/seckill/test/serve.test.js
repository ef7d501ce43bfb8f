import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { pino } from 'pino';
import t from 'tap';
import { createClient } from '#dist/services/seckill/redis/client.js';
import { claimFreePort } from '#dist/infra/native/ports.js';
import { readSettings } from '#dist/services/seckill/settings.js';
import { apiOf, outcomeOf } from '../../../test-support/api.js';
import { waitFor } from '../../../test-support/wait-for.js';
import { inSeconds, secrets, secretsEnv, useRedis, useReplica } from './support.js';

t.jobs = 3;
const redis = await useRedis(t);
const serve = (env) =>
  execa(process.execPath, ['dist/cli/main.js', 'serve'], {
    env: { SECKILL_PORT: '0', ...env },
    reject: false,
    timeout: 60_000,
  });

async function useProcess(t, env) {
  const child = serve({ ...secretsEnv, ...env });
  t.teardown(() => child.kill('SIGKILL'));
  let output = '';
  child.stdout.on('data', (data) => (output += data));
  const [, url] = await waitFor('the replica', () => /"url":"([^"]+)"/.exec(output), { timeoutMs: 30_000 });
  return { child, api: apiOf({ url, ...secrets }) };
}

t.test('it will not start without its secrets', async (t) => {
  const { exitCode, stderr } = await serve(redis.env);
  t.equal(exitCode, 2);
  t.match(
    stderr,
    /^seckill: SECKILL_OPERATOR_TOKEN must be set; SECKILL_BUYER_SECRET or SECKILL_JWKS_URL must be set$/,
  );
});

t.test('a bad setting is named, with the nearest right spelling, and never repeated', async (t) => {
  const cases = [
    [{ SECKILL_REDIS_MODE: 'sentinal' }, /SECKILL_REDIS_MODE must be one of .* Did you mean sentinel\?/],
    [{ SECKILL_LOCK_URL: 'redis://x' }, /SECKILL_LOCK_URL is not a setting. Did you mean SECKILL_LOCK_URLS\?/],
    [{ SECKILL_LOCK_URLS: 'redis://:100%sure@host' }, /^SECKILL_LOCK_URLS must write a % in a password as %25$/],
    [{ SECKILL_REDIS_URL: 'redis://host/shop' }, /SECKILL_REDIS_URL may end only in the number of a database/],
    [{ SECKILL_OPERATOR_TOKEN: 'pässwörd-pässwörd' }, /^SECKILL_OPERATOR_TOKEN must have only ASCII characters$/],
    [{ SECKILL_PORT: '80a' }, /SECKILL_PORT must be a port/],
    [{ SECKILL_OPERATOR_TOKEN: 'short' }, /^SECKILL_OPERATOR_TOKEN must have at least 16 characters$/],
    [
      { SECKILL_REDIS_URL: 'http://:hunter2@host' },
      /^SECKILL_REDIS_URL must be a URL such as redis:\/\/:password@127.0.0.1:6379$/,
    ],
    [{ SECKILL_REDIS_URL: 'redis://a,redis://b' }, /SECKILL_REDIS_MODE must be sentinel or cluster/],
    [{ SECKILL_JWKS_URL: 'https://shop.example/keys' }, /SECKILL_JWT_ISSUER must be set along with SECKILL_JWKS_URL/],
  ];
  for (const [env, message] of cases)
    t.throws(() => readSettings({ ...secretsEnv, ...redis.env, ...env }), { message });
  const typed = {
    SECKILL_REDIS_MODE: ' Single\r',
    SECKILL_PORT: '',
    SECKILL_LOCK_URLS: 'redis://a, redis://b,',
    SECKILL_SERVICE_HOST: 'x',
  };
  t.has(readSettings({ ...secretsEnv, ...redis.env, ...typed }), {
    SECKILL_REDIS_MODE: 'single',
    SECKILL_PORT: 3000,
    SECKILL_LOCK_URLS: ['redis://a', 'redis://b'],
  });
});

t.test('a wrong password, a taken port and a bad strategy file each stop the start with their cause', async (t) => {
  const wrong = Object.assign(new URL(redis.url), { password: 'wrong' }).href;
  await t.rejects(useReplica(t, { SECKILL_REDIS_URL: wrong }), {
    message: /cannot use Redis at 127.0.0.1:\d+: WRONGPASS/,
  });
  await t.rejects(useReplica(t, { ...redis.env, SECKILL_PORT: String(redis.seeds[0].port) }), {
    message: /address already in use/,
  });
  const folder = t.testdir({
    'bad.js': "export default { name: 'mine', summary: '', safeUnder: ['always'], create() {} };",
  });
  await t.rejects(useReplica(t, { ...redis.env, SECKILL_STRATEGY_FILES: join(folder, 'bad.js') }), {
    message: /bad.js: .*safeUnder/,
  });
});

t.test('sales are kept in the database that the URL names, and never in another', async (t) => {
  const { url, client } = await useRedis(t);
  const inDatabase = (number) => useReplica(t, { SECKILL_REDIS_URL: new URL(`/${number}`, url).href });
  await t.rejects(inDatabase(16), { message: /cannot use Redis.*DB index is out of range/ });
  await t.rejects(inDatabase(2 ** 31), { message: /cannot use Redis.*out of range/ });

  // As for a lock node, or after a reconnect, where nothing gives up.
  const stubborn = createClient(new URL('/16', url).href, pino({ level: 'silent' }));
  t.teardown(() => stubborn.disconnect());
  const events = [];
  for (const name of ['ready', 'reconnecting']) stubborn.on(name, () => events.push(name));
  await waitFor('two events', () => events.length >= 2);
  t.notOk(events.includes('ready'));

  await (await inDatabase(15)).sale({ stock: 1 });
  t.same((await client.info('keyspace')).match(/^db\d+/gm), ['db15']);
});

t.test('a Redis that may evict keys is refused', async (t) => {
  const evicting = await useRedis(t);
  await evicting.client.config('SET', 'maxmemory-policy', 'allkeys-lru');
  await t.rejects(useReplica(t, evicting.env), { message: /maxmemory-policy is allkeys-lru/ });
});

t.test('it sells on a managed Redis: TLS, an ACL user and no CONFIG; and it logs no secret', async (t) => {
  const managed = await useRedis(t);
  const folder = t.testdir();
  const [key, certificate] = ['key.pem', 'certificate.pem'].map((name) => join(folder, name));
  await execa`openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1 -keyout ${key} -out ${certificate}`;
  const { port, release } = await claimFreePort();
  t.teardown(release);
  await managed.client.config(
    'SET',
    'tls-cert-file',
    certificate,
    'tls-key-file',
    key,
    'tls-auth-clients',
    'no',
    'tls-port',
    port,
  );
  await managed.client.acl('SETUSER', 'shop', 'on', '>p@ss/word', '~seckill:*', '+@all', '-config');

  const { child, api } = await useProcess(t, {
    SECKILL_REDIS_URL: `rediss://shop:${encodeURIComponent('p@ss/word')}@127.0.0.1:${port}`,
    NODE_EXTRA_CA_CERTS: certificate,
  });
  const token = api.tokenFor('ann');
  t.equal(outcomeOf(await api.buy(await api.sale({ stock: 1, lab: {} }), { token })), 'won');
  t.strictSame((await api.call('GET', '/readyz')).body.durability, {
    appendonly: 'yes',
    appendfsync: 'unknown',
    maxmemoryPolicy: 'noeviction',
    waitsForReplicas: false,
  });

  child.kill('SIGTERM');
  const { exitCode, stdout } = await child;
  t.equal(exitCode, 0);
  t.ok(
    stdout
      .split('\n')
      .map(JSON.parse)
      .some(({ trace }) => trace === 'wrote'),
    'each line is JSON',
  );
  for (const secret of [...Object.values(secrets), token, 'p@ss', 'p%40ss']) t.notOk(stdout.includes(secret));
});

t.test('a TLS handshake names the host', async (t) => {
  const server = createServer().listen(0, 'localhost');
  await once(server, 'listening');
  const client = createClient(`rediss://localhost:${server.address().port}`, pino({ level: 'silent' }));
  const [socket] = await once(server, 'connection');
  const [hello] = await once(socket, 'data');
  client.disconnect();
  socket.destroy();
  server.close();
  t.ok(hello.includes('localhost'));
});

for (const hours of [1, -1]) {
  t.test(`a replica whose clock is off by ${hours} h goes by Redis time, and says so`, async (t) => {
    const skew = new URL(`./skewed-clock.js?ms=${hours * 3_600_000}`, import.meta.url);
    const { api } = await useProcess(t, { ...redis.env, NODE_OPTIONS: `--import=${skew}` });
    const id = await api.sale(
      { stock: 2, startsAt: inSeconds(-60), endsAt: inSeconds(60), holdSeconds: 30 },
      `skew${hours}`,
    );
    const expiringIn = (seconds) => api.tokenFor('ann', { exp: Math.floor(Date.now() / 1000) + seconds });
    t.equal(outcomeOf(await api.buy(id, { token: expiringIn(-60) })), 'unauthorized');
    const { body } = await api.buy(id, { token: expiringIn(60) });
    t.equal(Math.round((Date.parse(body.expiresAt) - Date.now()) / 30_000), 1);

    const ready = await api.call('GET', '/readyz');
    t.strictSame([ready.status, Math.round(ready.body.clockSkewMs.replica / 3_600_000)], [200, hours]);
    const stampedOff = { 'x-edge': String(Date.now() / 1000 + hours * 3600) };
    t.match(await api.call('GET', '/readyz', { headers: stampedOff }), {
      status: 503,
      body: { message: /nginx's clock/ },
    });
  });
}
