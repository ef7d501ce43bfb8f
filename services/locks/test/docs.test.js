// Runs the examples of docs/locks.md. A comment after a `console.log` is what it must print.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import tap from 'tap';
import ts from 'typescript';
import { serverFor } from './support/rig.js';

const root = new URL('../../../', import.meta.url);
const page = readFileSync(new URL('docs/locks.md', root), 'utf8');
const [first, ...others] = [...page.matchAll(/^```ts\n(.*?)^```/gms)].map(([, code]) => code);
const server = await serverFor(tap);

async function check(t, source) {
  const { outputText } = ts.transpileModule(source, { compilerOptions: { target: 'es2022', module: 'es2022' } });
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', outputText], {
    cwd: root,
    env: { ...process.env, REDIS_URL: server.url, NO_COLOR: '1', FORCE_COLOR: '0' },
    timeout: 25_000,
  });
  const expected = [...source.matchAll(/console\.log.*; \/\/ (.*)/g)].map(([, line]) => line);
  t.same(stdout.trimEnd().split('\n'), expected);
}

tap.test('the opening example', (t) => check(t, first));

tap.test('the other examples, with the same imports, client and locks', (t) => {
  const IMPORT = /^import .*\n/gm;
  t.ok(others.length >= 10);
  const imports = [first, ...others].flatMap((code) => code.match(IMPORT) ?? []);
  const setUp = first.match(/^const (redis|locks) = .*\n/gm);
  const blocks = others.map((code) => `{\n${code.replace(IMPORT, '')}}\n`);
  return check(t, [...imports, ...setUp, ...blocks, 'await locks.close(); await redis.quit();'].join(''));
});
