import { once } from 'node:events';
import { appendFileSync, existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import t from 'tap';
import { readClusterFile } from '#dist/infra/cluster-file.js';
import { resetDemoSales } from '#dist/infra/demo-sales.js';
import { outcomeOf, times } from '../../test-support/api.js';
import { tempFolder } from '../../test-support/temp-folder.js';
import { runUp, spawnUp } from './run-up.js';
import { descendantsOf, survivorsOf } from './support.js';

t.setTimeout(240_000);

async function refuses(t, message, ...args) {
  const run = spawnUp(t, ...args);
  t.equal(await run.exited, 2, `exit 2 for ${message}`);
  t.match(run.output, message);
  t.equal(run.output.trim().split('\n').length, 1, 'in one line');
}

t.test('up serves the demo sales, Ctrl-C leaves nothing, and the next start has every order', async (t) => {
  const data = join(tempFolder(t), 'my shop');
  const first = await runUp(t, data);
  const file = first.readFile();
  t.equal(statSync(join(data, 'cluster.json')).mode & 0o777, 0o600);
  t.same(
    file.redis.map(({ role }) => role),
    ['data', 'lock', 'lock', 'lock'],
  );
  t.equal(file.replicas.length, 2);

  const { strategies } = (await first.api.call('GET', '/strategies')).body;
  for (const { name, available } of strategies) {
    t.match(await first.api.stock(name), available ? { stock: 10, strategy: name } : { code: 'unknown_sale' });
  }
  await times(4, () => first.api.buy('10'));
  const orders = await first.api.orders('10');
  t.equal(orders.length, 4);

  const started = descendantsOf(first.child.pid);
  const visible = [first.output, ...started.map(({ command }) => command)].join('\n');
  for (const secret of [file.operatorToken, file.buyerSecret, new URL(file.redis[0].url).password]) {
    t.notOk(visible.includes(secret), 'a secret is neither printed nor on a command line');
  }
  await refuses(t, /data folder .*my shop is in use/, data);
  t.same(first.readFile(), file, "the refused start leaves the running one's file alone");

  t.equal(await first.pressCtrlC(), 0);
  t.same(survivorsOf(started.filter(({ command }) => !command.includes('reaper.sh'))), []);
  await t.rejects(readClusterFile(data), /no cluster is running/);
  await refuses(t, /stored with --redis single, and --redis sentinel would not see them/, data, [
    '--redis',
    'sentinel',
  ]);

  const files = join(data, 'data-1', 'appendonlydir');
  const journal = readdirSync(files).find((name) => name.endsWith('.incr.aof'));
  appendFileSync(join(files, journal), '*1\r\n$5\r\nMULTI\r\n*1\r\n$8\r\nFLUSHALL\r\n*3\r\n$3\r\nSET\r\n$9\r\nhalf');
  const second = await runUp(t, data, ['--replicas', '1']);
  t.equal(second.readFile().operatorToken, file.operatorToken);
  t.same(await second.api.orders('10'), orders, 'also when the append-only file ends in half a write');
  t.match(await second.api.audit('10'), { ok: true });

  await second.api.operate('DELETE', '/sales/atomic');
  await second.api.buy(await second.api.sale({ stock: 500 }, 'atomic'));
  t.same((await resetDemoSales(second.readFile())).kept, ['atomic']);
  t.match(await second.api.stock('10'), { stock: 10, sold: 0 });
  t.match(await second.api.stock('atomic'), { sold: 1 }, "a reset spares somebody's own sale");
});

t.test('secrets that are given are used, and --no-demo makes no sale', async (t) => {
  const env = { SECKILL_OPERATOR_TOKEN: 'my-own-operator-token\n', SECKILL_REDIS_PASSWORD: "p@ss/wo,rd$(id)#%41'`x`" };
  const data = tempFolder(t);
  const { api, readFile } = await runUp(t, data, ['--no-demo', '--replicas', '1'], { env });
  t.ok(existsSync(join(data, '.gitignore')), 'a folder that was there already is kept out of git too');
  t.equal(readFile().operatorToken, 'my-own-operator-token');
  t.equal(decodeURIComponent(new URL(readFile().redis[0].url).password), env.SECKILL_REDIS_PASSWORD);
  t.same((await api.operate('GET', '/sales')).body.sales, []);
  t.equal(outcomeOf(await api.buy(await api.sale({ stock: 1 }))), 'won');
});

t.test('what cannot start is refused in one line that names the cause', async (t) => {
  const data = tempFolder(t);
  const server = createServer().listen(0, '127.0.0.1');
  t.teardown(() => server.close());
  await once(server, 'listening');
  const { port } = server.address();
  await refuses(t, `port ${port} is taken`, data, ['--port', String(port)]);
  t.notOk(existsSync(join(data, 'data-1')), 'nothing was started');

  await refuses(t, /--with.*zookeeper, postgres/, data, ['--with', 'mysql']);
  await refuses(t, /--replicas.*from 1/, data, ['--replicas', '0']);
  const settings = {
    SECKILL_RATE_LIMIT: 'fast',
    SECKILL_OPERATOR_TOKEN: 'short',
    SECKILL_REDIS_URL: 'redis://127.0.0.1:1',
    SECKILL_REDIS_WAIT: 'true',
    SECKILL_LOG_LEVEL: 'loud',
  };
  for (const [name, value] of Object.entries(settings)) await refuses(t, name, data, [], { env: { [name]: value } });

  writeFileSync(join(data, 'secrets.json'), '{"operatorToken": "cut sh');
  await refuses(t, /secrets.json is damaged/, data);
  await refuses(t, /secrets.json cannot be used/, join(data, 'secrets.json'));
  mkdirSync(join(data, 'nine', 'data-4'), { recursive: true });
  await refuses(t, /stored with --redis cluster/, join(data, 'nine'), ['--redis', 'single']);
});
