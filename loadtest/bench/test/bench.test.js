// That the benchmarks run and add up. How fast anything is, only `seckill bench` on an idle machine can say.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import t from 'tap';
import { against, interleave } from '#dist/loadtest/bench/contest.js';
import { Rig } from '#dist/loadtest/bench/rig.js';
import { sell } from '#dist/loadtest/bench/selling.js';
import { renderRows } from '#dist/loadtest/bench/table.js';

const seckill = (...args) => execa(process.execPath, ['dist/cli/main.js', ...args], { reject: false });

t.test('contenders take turns, and the first turn only warms them', async (t) => {
  let turn = 0;
  const contender = async () => ++turn;
  t.strictSame(await interleave([contender, contender], 2), [
    [3, 5],
    [4, 6],
  ]);
});

t.test('a target is met or missed by the ratio', async (t) => {
  t.has(against({ ours: 9 }, 'peer', 3, { atLeast: 3 }), { ratio: 3, met: true });
  t.has(against({ ours: 9 }, 'peer', 3, { atLeast: 4 }), { met: false });
  t.has(against({ ours: 9 }, 'limit', 3, { atMost: 1 }), { met: false });
});

t.test('a target may be on our own figure', async (t) => {
  const share = { ours: 30, unit: '%' };
  t.has(against(share, 'peer', 50, { of: 'ours', atLeast: 25 }), { target: '≥ 25 %', met: true });
  t.has(against(share, 'peer', 1, { of: 'ours', atLeast: 31 }), { met: false });
});

t.test('a baseline of zero is shown with no ratio', async (t) => {
  const ratioCell = (ours, theirs) => {
    const row = against({ bench: 'rush', figure: 'CPU', unit: 'µs', ours }, 'floor', theirs);
    return renderRows([row]).split('\n')[2].split('|')[6].trim();
  };
  t.strictSame([ratioCell(4, 2), ratioCell(0, 2), ratioCell(4, 0), ratioCell(0, 0)], ['2x', '0x', '', '']);
});

t.test('a cluster that only fails is not timed', async (t) => {
  const rig = new Rig({ seconds: 1 });
  t.teardown(() => rig.stop());
  await t.rejects(sell(rig, { existing: 'absent', connections: 4 }), { message: /no request with 201/ });
});

t.test('bench orders sets the cluster against both baselines', async (t) => {
  const out = t.testdir();
  const { exitCode, stdout } = await seckill('bench', 'orders', '--rounds', '1', '--seconds', '1', '--out', out);
  t.equal(exitCode, 0);
  const rows = JSON.parse(readFileSync(join(out, 'bench.json'))).rows.filter(({ figure }) => figure === 'orders');
  t.strictSame(
    rows.map(({ baseline, ours, theirs, ratio }) => [baseline, ratio === ours / theirs, theirs > 0]),
    [
      ['lean script', true, true],
      ['floor', true, true],
    ],
  );
  t.equal(readFileSync(join(out, 'bench.md'), 'utf8'), `${stdout}\n`);
});

t.test('every call of bench routes is one that the service accepts', async (t) => {
  const { exitCode, stdout } = await seckill('bench', 'routes', '--rounds', '1');
  t.equal(exitCode, 0);
  t.match(stdout, /confirm .*ms .*\/healthz/);
});

t.test('an unknown benchmark gets the nearest name', async (t) => {
  t.match(await seckill('bench', 'ordres'), { exitCode: 2, stderr: /did you mean "orders"/ });
});
