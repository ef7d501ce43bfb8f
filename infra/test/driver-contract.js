import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { ask } from '#dist/infra/redis/admin.js';
import { startCluster } from '#dist/infra/start-cluster.js';
import { apiOf, outcomeOf, tally, times } from '../../test-support/api.js';
import { tempFolder } from '../../test-support/temp-folder.js';
import { waitFor } from '../../test-support/wait-for.js';

const KEY = 'seckill:{drop}:any';
const OWN_STRATEGY = `export default {
  name: 'mine', summary: 'One script call.', needs: [], safeUnder: ['replicas'],
  create: ({ store }) => ({ buy: (sale, request) => store.settle(sale, [request]) }),
};`;

/** What the load tester may count on, whichever driver runs the cluster. */
export function driverContract(t, driver, { skip, skipExtras = skip } = {}) {
  async function start(t, options) {
    const cluster = await startCluster(driver, { replicas: 2, ...options });
    t.teardown(cluster.stop);
    const api = apiOf(cluster);
    await api.sale({ stock: 1_000_000 }, 'drop');
    const buysAgain = (key) =>
      waitFor('a purchase', async () => outcomeOf(await api.buy('drop', { key })) === 'won', { timeoutMs: 30_000 });
    return { cluster, api, buysAgain };
  }

  t.test(`${driver}: one Redis`, { skip }, async (t) => {
    const file = join(tempFolder(t), 'my $strategy.mjs');
    writeFileSync(file, OWN_STRATEGY, { mode: 0o644 });
    const env = { SECKILL_BUYER_SECRET: 'costs-$5-or-${more}', SECKILL_CORS_ORIGINS: '*' };
    const { cluster, api, buysAgain } = await start(t, { strategyFiles: [file], env });
    const [replica] = cluster.processes('replica');

    await t.test('it names its processes and their versions, and takes its options', async (t) => {
      const names = ['data-1', 'lock-1', 'lock-2', 'lock-3', 'nginx', 'replica-1', 'replica-2'];
      t.same(
        cluster
          .processes()
          .map(({ name }) => name)
          .sort(),
        names,
      );
      t.match(cluster.versions, { node: /^\d+\./, nginx: /^\d+\./, redis: /^\d+\./ });
      t.equal(cluster.buyerSecret, env.SECKILL_BUYER_SECRET);
      const id = await api.sale({ stock: 1, strategy: 'mine', open: false });
      const reply = await api.buy(id, { token: api.tokenFor('ada'), headers: { origin: 'https://shop.example' } });
      t.match(reply, { status: 201, headers: { 'access-control-allow-origin': '*' } });
    });

    await t.test("a replica's trace is heard under its name, across a restart", async (t) => {
      const id = await api.sale({ stock: 1000, strategy: 'none', lab: {} });
      let names = [];
      const stopListening = replica.onLog((line) => line.includes('"trace"') && names.push(JSON.parse(line).replica));
      for (const signal of ['SIGKILL', 'SIGTERM']) {
        await replica.kill(signal);
        t.same(tally(await times(4, () => api.buy('drop'))), { won: 4 }, 'the other sells meanwhile');
        names = [];
        await replica.start();
        await waitFor('a trace', async () => (await api.buy(id)) && names.length > 0);
        t.same([...new Set(names)], ['replica-1']);
      }
      stopListening();
    });

    await t.test('a frozen process keeps its sockets open, and answers when resumed', async (t) => {
      const url = `${await cluster.urlOf(replica)}/healthz`;
      await replica.freeze();
      const waiting = fetch(url);
      await t.rejects(fetch(url, { signal: AbortSignal.timeout(300) }), { name: 'TimeoutError' });
      await replica.resume();
      t.equal((await waiting).status, 200);
      await replica.freeze();
      await replica.kill();
      await replica.start();
    });

    await t.test('a data node starts from its files, a lock node empty, and nginx on the same port', async (t) => {
      const [[data], [lock], [nginx]] = ['data', 'lock', 'nginx'].map((role) => cluster.processes(role));
      const orders = await api.orders('drop');
      await ask(await cluster.urlOf(lock), 'SET', 'held', 1);
      await Promise.all([data, lock, nginx].map((each) => each.kill()));
      await t.rejects(api.stock('drop'));
      await Promise.all([data, lock, nginx].map((each) => each.start()));
      await buysAgain('after');
      t.same((await api.orders('drop')).slice(0, -1), orders);
      t.equal(await ask(await cluster.urlOf(lock), 'GET', 'held'), null);
    });

    await t.test('a cut connection loses the reply to a purchase that was made', async (t) => {
      const before = (await api.stock('drop')).sold;
      let won = 0;
      const buying = waitFor(
        'an unknown outcome',
        async () => {
          const outcome = outcomeOf(await api.buy('drop'));
          if (outcome === 'won') won++;
          return outcome === 'outcome_unknown';
        },
        { everyMs: 0 },
      );
      let isCut = false;
      buying.then(
        () => (isCut = true),
        () => (isCut = true),
      );
      // A cut may meet nothing but a replica's sweep for expired holds.
      await waitFor('a cut', async () => isCut || ((await cluster.redis.cutConnections(KEY)) && false), {
        everyMs: 500,
      });
      await buying;
      await waitFor('the order', async () => (await api.stock('drop')).sold === before + won + 1);
      t.pass('one more was sold than was acknowledged');
    });

    await cluster.stop();
    await t.rejects(api.stock('drop'), 'stop closes the port');
  });

  t.test(`${driver}: Sentinel fails over from a primary that was cut off, and takes it back`, { skip }, async (t) => {
    const { cluster, api, buysAgain } = await start(t, { redis: 'sentinel', replicas: 1 });
    await buysAgain('before');
    const { primary } = await cluster.redis.cutOffReplicas(KEY);
    t.not(outcomeOf(await api.buy('drop')), 'won');
    await primary.kill();
    await primary.start();
    await cluster.redis.whole();
    t.not(await cluster.redis.primary(KEY), primary);
    await buysAgain('after');
    t.match(await api.stock('drop'), { sold: 2 });
  });

  t.test(`${driver}: ZooKeeper, PostgreSQL and the sink`, { skip: skipExtras }, async (t) => {
    const { cluster, api } = await start(t, { replicas: 1, with: ['zookeeper'], sink: true });
    t.match(cluster.versions, { zookeeper: /^\d+\./, postgres: /^\d+\./ });
    const [sink] = cluster.processes('sink');
    await sink.kill();
    for (const strategy of ['zookeeper', 'postgres-row-lock']) {
      t.equal(outcomeOf(await api.buy(await api.sale({ stock: 1, strategy }))), 'won');
    }
    await sink.start();
    const database = new pg.Client(await cluster.urlOf(cluster.processes('postgres')[0]));
    await database.connect();
    t.teardown(() => database.end());
    await waitFor('two rows', async () => (await database.query('SELECT FROM orders')).rowCount === 2);
  });

  t.test(`${driver}: a replica that cannot start is reported in its own words`, { skip }, async (t) => {
    const starting = startCluster(driver, { replicas: 1, env: { SECKILL_LOG_LEVEL: 'loud' } });
    await t.rejects(starting, /replica-1 ended as it started.*SECKILL_LOG_LEVEL must be/);
  });
}
