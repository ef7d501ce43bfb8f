import { randomBytes, randomInt } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import t from 'tap';
import { connectEngine } from '#dist/infra/docker/engine.js';
import { claimFreePort } from '#dist/infra/native/ports.js';
import { inheritedEnv } from '#dist/infra/replica-settings.js';
import { apiOf, outcomeOf, tally, times } from '../../test-support/api.js';
import { tempFolder } from '../../test-support/temp-folder.js';
import { waitFor } from '../../test-support/wait-for.js';
import { skip } from './docker-support.js';

const cwd = fileURLToPath(new URL('../..', import.meta.url));
const SINGLE = ['-f', 'docker-compose.yml'];
const SENTINEL = [...SINGLE, '-f', 'docker-compose.sentinel.yml'];
const SECRETS = '/var/lib/seckill/secrets/secrets.json';
const patiently = { timeoutMs: 60_000, everyMs: 200 };
t.setTimeout(1_200_000);

/** The user's own commands, under another project name, port and image tag. */
async function stack(t, files) {
  const name = `seckill-test-${randomBytes(4).toString('hex')}`;
  const { port } = await claimFreePort();
  const envFile = join(tempFolder(t), 'env');
  writeFileSync(envFile, `SECKILL_PORT=${port}\nSECKILL_IMAGE=seckill-test\nSECKILL_SUBNET=10.214.${randomInt(256)}\n`);
  t.teardown(() => execa('sh', [join(cwd, 'infra/docker/remove-project.sh'), name]));
  const engine = await connectEngine();

  async function compose(command, { env, using = files } = {}) {
    const args = ['compose', '-p', name, '--env-file', envFile, ...using, ...command.split(' ')];
    return (await execa('docker', args, { cwd, env: { ...inheritedEnv(), ...env }, extendEnv: false, stdin: 'ignore' }))
      .stdout;
  }
  async function containers(service) {
    const label = [`com.docker.compose.project=${name}`, ...(service ? [`com.docker.compose.service=${service}`] : [])];
    return engine.listContainers({ filters: { label } });
  }
  async function connect() {
    const secrets = JSON.parse(await compose(`run --rm -T --entrypoint cat seckill ${SECRETS}`));
    const api = apiOf({ url: `http://127.0.0.1:${port}`, ...secrets });
    await waitFor('the demo sales', async () => (await api.stock('10')).total === 10, patiently);
    return api;
  }
  return { name, engine, compose, containers, connect };
}

t.test('docker compose up', { skip }, async (t) => {
  const { name, engine, compose, containers, connect } = await stack(t, SINGLE);
  await compose('up -d --build');
  const api = await connect();

  await t.test('it sells the demo sales, is healthy, and publishes only nginx, on loopback', async (t) => {
    t.same(tally(await times(30, () => api.buy('10'))), { won: 10, sold_out: 20 });
    const isHealthy = ({ Status }) => Status.includes('(healthy)');
    await waitFor(
      'seven healthy containers',
      async () => (await containers()).filter(isHealthy).length === 7,
      patiently,
    );
    const published = (await containers()).flatMap(({ Ports }) => Ports.filter(({ PublicPort }) => PublicPort));
    t.same(
      published.map(({ IP, PrivatePort }) => [IP, PrivatePort]),
      [['127.0.0.1', 8080]],
    );
    t.match(await compose('run --rm -T seckill sale list'), /sold_out.*batched/);
  });

  await t.test('the image runs as an ordinary user, and holds no development package', async (t) => {
    t.equal(await compose('exec -T replica whoami'), 'node');
    const packages = (await compose('exec -T replica ls node_modules')).split('\n');
    t.same(
      packages.filter((each) => ['fastify', 'typescript', 'tap', 'eslint'].includes(each)),
      ['fastify'],
    );
  });

  await t.test('a replica that comes back on a new address gets traffic', async (t) => {
    const addressOf = ({ NetworkSettings }) => Object.values(NetworkSettings.Networks)[0].IPAddress;
    const [moved, other] = await containers('replica');
    await engine.getContainer(moved.Id).stop();
    // A newcomer takes the lowest free addresses: those of the one-shot services, and the replica's.
    const newcomers = await times(4, () =>
      engine.createContainer({
        Image: 'seckill-test',
        Entrypoint: ['sleep', '600'],
        Labels: { 'com.docker.compose.project': name },
        HostConfig: { NetworkMode: `${name}_default` },
      }),
    );
    for (const newcomer of newcomers) await newcomer.start();
    await engine.getContainer(moved.Id).start();
    await engine.getContainer(other.Id).stop();
    const [back] = await containers('replica');
    t.notOk([moved, other].map(addressOf).includes(addressOf(back)));
    await waitFor('a purchase', async () => outcomeOf(await api.buy('atomic', { key: 'once' })) === 'won', patiently);
    for (const newcomer of newcomers) await newcomer.remove({ force: true });
  });

  await t.test('down and up keep every order, and take new settings', async (t) => {
    const orders = await api.orders('10');
    await compose('down');
    await t.rejects(compose('run --rm -T setup', { using: SENTINEL }), /stored without docker-compose.sentinel.yml/);
    await compose('down');
    await compose('up -d', { env: { SECKILL_REPLICAS: '3', SECKILL_RATE_LIMIT: '1/m' } });
    await connect();
    t.same(await api.orders('10'), orders);
    t.equal((await containers('replica')).length, 3);
    t.same(tally(await times(2, () => api.buy('batched'))), { won: 1, too_many_requests: 1 });
  });
});

t.test('with Sentinel, orders outlive a dead primary, and then down and up', { skip }, async (t) => {
  const { compose, connect } = await stack(t, SENTINEL);
  await compose('up -d --build');
  const api = await connect();
  const buy = (key) => waitFor('a purchase', async () => outcomeOf(await api.buy('10', { key })) === 'won', patiently);
  await buy('before');
  await compose('kill data-1');
  await buy('after');
  await compose('down');
  await compose('up -d');
  await connect();
  t.match(await api.stock('10'), { sold: 2 }, 'although data-1 has not seen the second');
});

t.test('each profile makes a valid configuration', { skip }, async (t) => {
  const { compose } = await stack(t, SENTINEL);
  const services = async (env) => (await compose('config --services', { env })).split('\n');
  for (const [profile, added] of [
    ['zookeeper', 'zookeeper'],
    ['postgres', 'sink'],
  ]) {
    t.ok((await services({ COMPOSE_PROFILES: profile })).includes(added));
  }
});
