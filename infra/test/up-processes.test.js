import { execFileSync, spawnSync } from 'node:child_process';
import { chownSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import t from 'tap';
import { outcomeOf, times } from '../../test-support/api.js';
import { cliPath } from '../../test-support/operator-cli.js';
import { tempFolder } from '../../test-support/temp-folder.js';
import { waitFor } from '../../test-support/wait-for.js';
import { runUp, spawnUp } from './run-up.js';
import { descendantsOf, survivorsOf } from './support.js';

t.setTimeout(240_000);
const allEnd = (processes) => waitFor('every process to end', () => survivorsOf(processes).length === 0);

t.test('under a 0700 folder, everything runs, comes back when killed, and ends with a killed CLI', async (t) => {
  const data = join(tempFolder(t), 'data');
  const { api, child, readFile } = await runUp(t, data, ['--with', 'zookeeper,postgres']);
  const pids = {
    nginx: (file) => file.nginx.pid,
    replica: (file) => file.replicas[0].pid,
    redis: (file) => file.redis[0].pid,
    postgres: (file) => file.postgres.pid,
    sink: (file) => file.sink.pid,
  };
  await times(11, () => api.buy('10'));
  await waitFor("nginx's workers to use their cache", async () => (await api.buy('10')).headers['x-cache'] === 'HIT');
  t.equal(outcomeOf(await api.buy('zookeeper')), 'won');
  t.equal(outcomeOf(await api.buy('postgres-row-lock')), 'won');

  for (const [name, pidIn] of Object.entries(pids)) {
    const pid = pidIn(readFile());
    const workers = descendantsOf(pid);
    process.kill(pid, 'SIGKILL');
    await waitFor(`${name} to be back`, () => pidIn(readFile()) !== pid, { timeoutMs: 30_000 });
    t.same(survivorsOf(workers), [], `${name} is back, and none of its ${workers.length} workers is left`);
  }
  await waitFor('a purchase', async () => outcomeOf(await api.buy('atomic', { key: 'once' })) === 'won');
  const database = new pg.Client(readFile().postgres.url).on('error', () => {});
  await database.connect();
  await waitFor('the sink to copy 13 orders', async () => (await database.query('SELECT FROM orders')).rowCount === 13);
  await database.end();

  const started = descendantsOf(child.pid);
  for (const pid of [readFile().replicas[0].pid, -readFile().nginx.pid]) process.kill(pid, 'SIGSTOP');
  child.kill('SIGKILL');
  await allEnd(started);

  const again = await runUp(t, data, ['--with', 'postgres', '--replicas', '1']);
  t.match(await again.api.stock('10'), { sold: 10 }, 'the folder is free at once, with its orders');
});

for (const signal of ['SIGINT', 'SIGKILL']) {
  t.test(`${signal} in the middle of the start leaves no process`, async (t) => {
    const data = tempFolder(t);
    const { child, exited } = spawnUp(t, data, ['--redis', 'cluster']);
    const started = await waitFor(
      'some processes',
      () => descendantsOf(child.pid).length > 6 && descendantsOf(child.pid),
    );
    child.kill(signal);
    t.equal(await exited, signal === 'SIGINT' ? 0 : null);
    await allEnd(started);
    t.notOk(existsSync(join(data, 'cluster.json')));
    if (signal === 'SIGINT') return;
    const { api, readFile } = await runUp(t, data, ['--redis', 'cluster', '--replicas', '1']);
    t.equal(readFile().redis.filter(({ role }) => role === 'data').length, 9);
    t.equal(outcomeOf(await api.buy('10')), 'won', 'and the next start works');
  });
}

const [uid, gid] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'nobody'])));
const asNobody = { uid, gid, cwd: '/' };
const skip =
  (process.getuid() !== 0 && 'every test here runs as an ordinary user already') ||
  (spawnSync(process.execPath, [cliPath, '--help'], asNobody).status !== 0 &&
    'only root can read Node or this checkout');

t.test('up runs as an ordinary user', { skip }, async (t) => {
  const data = tempFolder(t);
  chownSync(data, uid, gid);
  const { api } = await runUp(t, data, ['--replicas', '1', '--with', 'postgres'], asNobody);
  t.equal(outcomeOf(await api.buy('postgres-row-lock')), 'won');
});
