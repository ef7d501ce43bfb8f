import { readdirSync, readFileSync } from 'node:fs';
import t from 'tap';
import { VARIABLES } from '#dist/cli/variables.js';
import { seckill } from '../../test-support/operator-cli.js';

const root = new URL('../../', import.meta.url);
const cwd = t.testdir();

for (const [command, settings, message] of [
  ['up --port 0', { SECKILL_RATE_LIMT: '20/s' }, 'Did you mean SECKILL_RATE_LIMIT?'],
  ['up --port 0', { SECKILL_REDIS_PASWORD: 'x' }, 'Did you mean SECKILL_REDIS_PASSWORD?'],
  ['up --port 0', { SECKILL_REDIS_MODE: 'sentinal' }, 'Did you mean sentinel?'],
  ['up --port 0', { SECKILL_REPLICAS: 'two' }, 'a whole number from 1 to 64'],
  ['up --port 0 --redis Sentinel --with Zookeeper,postgresql', {}, 'Did you mean postgres?'],
  ['compare --replicsa 2', {}, 'Did you mean --replicas?'],
  ['sale lsit', {}, 'Did you mean list?'],
  ['sale list', { SECKILL_ULR: 'x' }, 'Did you mean SECKILL_URL?'],
  // Kubernetes sets such names for a service called seckill.
  ['sale list', { SECKILL_SERVICE_HOST: 'x' }, 'no cluster is running'],
]) {
  t.test(`${[...Object.keys(settings), command].join(' ')} says: ${message}`, async (t) => {
    const { exitCode, stderr } = await seckill(command.split(' '), { cwd, env: settings, timeout: 60_000 });
    t.equal(exitCode, 2);
    t.match(stderr, message);
    t.equal(stderr.split('\n').length, 1);
  });
}

t.test('the known variables are those that the docs name', async (t) => {
  const pages = readdirSync(new URL('docs', root)).filter((name) => name.endsWith('.md'));
  const named = pages.flatMap(
    (page) => readFileSync(new URL(`docs/${page}`, root), 'utf8').match(/SECKILL_\w+/g) ?? [],
  );
  t.strictSame([...new Set(named)].sort(), VARIABLES.toSorted());
});
