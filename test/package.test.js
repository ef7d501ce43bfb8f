import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import t from 'tap';
import { folder, inRepository, installAndUse, program, repository } from './installing.js';

const tool = (name) => resolve('node_modules/.bin', name);

cpSync('dist', join(repository, 'dist'), { recursive: true });
await inRepository`npm pack --ignore-scripts --pack-destination ${folder.path}`;
const tarball = join(folder.path, `seckill-${JSON.parse(readFileSync('package.json')).version}.tgz`);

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
