// The package as a user gets it: installed into an empty project outside the checkout.
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import t from 'tap';
import { makeTempFolder } from '#dist/infra/native/reaper.js';
import { apiOf } from '../test-support/api.js';
import { waitFor } from '../test-support/wait-for.js';

const folder = makeTempFolder();
t.teardown(folder.remove);
const tool = (name) => resolve('node_modules/.bin', name);

// A copy, since packing builds, and other tests are using this checkout's build.
const repository = join(folder.path, 'repository');
const { stdout: files } = await execa({ lines: true })`git ls-files --cached --others --exclude-standard`;
for (const file of files.filter((each) => existsSync(each))) cpSync(file, join(repository, file));
const inRepository = execa({ cwd: repository });
await inRepository`git init --quiet`;
await inRepository`git add --all`;
await inRepository`git -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit --quiet -m copy`;
cpSync('dist', join(repository, 'dist'), { recursive: true });
await inRepository`npm pack --ignore-scripts --pack-destination ${folder.path}`;
const tarball = join(folder.path, `seckill-${JSON.parse(readFileSync('package.json')).version}.tgz`);

const program = `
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

async function installAndUse(t, name, source) {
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

t.test('from npm pack, it runs and its types resolve', async (t) => {
  const cwd = await installAndUse(t, 'packed', tarball);
  writeFileSync(join(cwd, 'program.ts'), `${program}\n// @ts-expect-error\nlocks.lock(7);\n`);
  for (const [module, resolution] of [
    ['nodenext', 'nodenext'],
    ['esnext', 'bundler'],
  ]) {
    const flags = ['--module', module, '--moduleResolution', resolution, '--typeRoots', resolve('node_modules/@types')];
    const { stdout } = await execa({
      cwd,
      reject: false,
    })`${tool('tsc')} --noEmit --strict --types node ${flags} program.ts`;
    t.equal(stdout, '', resolution);
  }
  t.equal((await execa({ reject: false })`${tool('publint')} --strict ${tarball}`).exitCode, 0);
  t.equal((await execa({ reject: false })`${tool('attw')} --profile esm-only ${tarball}`).exitCode, 0);
});

t.test('from a git URL, it builds itself and runs', (t) => installAndUse(t, 'cloned', `git+file://${repository}`));
