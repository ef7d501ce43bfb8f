import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { faults } from '#dist/loadtest/faults/index.js';
import { scenarios } from '#dist/loadtest/scenarios/index.js';
import { seckill } from '../../test-support/operator-cli.js';
import { root } from './support.js';

const manual = readFileSync(join(root, 'docs/lab.md'), 'utf8');

/** The cells that follow the name and the description in a table of the manual. */
const figuresOf = (name) =>
  manual
    .split('\n')
    .find((line) => line.startsWith(`| \`${name}\``))
    ?.split('|')
    .slice(3, -1)
    .map((cell) => cell.replaceAll('`', '').trim());

t.test('the manual and the help list every scenario as it is', async (t) => {
  const { stdout } = await seckill(['compare', '--help']);
  for (const { name, size, rounds, control = '' } of scenarios) {
    const { stock, requests, connections } = size({});
    t.same(figuresOf(name), [stock, requests, connections, rounds, control].map(String), name);
    t.match(stdout, name);
  }
});

t.test('the manual and the help list every fault as it is', async (t) => {
  const { stdout } = await seckill(['chaos', '--help']);
  for (const { name, condition, control = '' } of faults) {
    t.same(figuresOf(name), [condition, control], name);
    t.match(stdout, name);
  }
});
