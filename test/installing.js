// The package as a user gets it: installed into an empty project outside the checkout.
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import t from 'tap';
import { makeTempFolder } from '#dist/infra/native/reaper.js';
import { apiOf } from '../test-support/api.js';
import { waitFor } from '../test-support/wait-for.js';

export const folder = makeTempFolder();
t.teardown(folder.remove);

// A copy, since packing builds, and other tests are using this checkout's build.
export const repository = join(folder.path, 'repository');
const { stdout: files } = await execa({ lines: true })`git ls-files --cached --others --exclude-standard`;
for (const file of files.filter((each) => existsSync(each))) cpSync(file, join(repository, file));
export const inRepository = execa({ cwd: repository });
await inRepository`git init --quiet`;
await inRepository`git add --all`;
await inRepository`git -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit --quiet -m copy`;

export const program = `
import { Redis } from 'ioredis';
import { createLocks } from 'seckill/locks';
import { defineStrategy } from 'seckill/strategy';

const redis = new Redis(process.argv[2]);
const locks = createLocks(redis);
const fence = await locks.lock('a').run(async (held) => held.fence);
const { name } = defineStrategy({
  name: 'mine',
  summary: '',
  safeUnder: ['replicas'],
  create: ({ store }) => ({ buy: (sale, request) => store.settle(sale, [request]) }),
});
console.log(name.toUpperCase(), fence.toFixed().length > 0);
await locks.close();
redis.disconnect();
`;

export async function installAndUse(t, name, source) {
  const cwd = join(folder.path, name);
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'package.json'), '{"type": "module", "private": true}');
  const run = execa({ cwd, preferLocal: true });
  await run`npm install --prefer-offline --no-audit --no-fund ${source}`;

  const compared = await run`seckill compare --strategies none,batched --replicas 2 --out out`;
  t.match(compared.stdout, /batched/);
  const { results } = JSON.parse(readFileSync(join(cwd, 'out/report.json')));
  t.strictSame(
    results.map(({ strategy, held }) => [strategy, held]),
    [
      ['none', false],
      ['batched', true],
    ],
  );

  const up = run({ reject: false })`seckill up --port 0`;
  t.teardown(() => up.kill() && up);
  const cluster = await waitFor('the cluster', () => JSON.parse(readFileSync(join(cwd, '.seckill/cluster.json'))), {
    timeoutMs: 60_000,
  });
  const api = apiOf(cluster);
  t.equal((await api.buy('10')).status, 201);
  t.equal((await api.call('GET', '/')).status, 200);

  writeFileSync(join(cwd, 'program.js'), program);
  t.equal((await run`node program.js ${cluster.redis.find(({ role }) => role === 'lock').url}`).stdout, 'MINE true');
  return cwd;
}
