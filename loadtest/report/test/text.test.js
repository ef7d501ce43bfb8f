import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import t from 'tap';
import { prepareOut, renderMarkdown, renderTerminal, writeReport } from '#dist/loadtest/report/index.js';
import { chaos, comparison, oversold, probeOf, report, result } from './reports.js';

/** The cells of every table row in a terminal's or Markdown's text. */
const rowsOf = (text) =>
  text
    .split('\n')
    .filter((line) => /^[│|]/.test(line))
    .map((line) =>
      line
        .split(/│|(?<!\\)\|/)
        .slice(1, -1)
        .map((cell) => cell.trim())
        .join(';'),
    );

const matrixCell = (...results) => rowsOf(renderMarkdown(report(results)))[2].split(';')[1];

for (const render of [renderTerminal, renderMarkdown]) {
  t.test(`${render.name} gives the verdict, the matrix, foreign releases and the sold-out tail's ratio`, async (t) => {
    const text = render(comparison);
    const rows = rowsOf(text);
    t.match(text, comparison.verdict.summary);
    t.ok(rows.includes('strategy;one replica;several replicas;slow holder'));
    t.ok(rows.includes('none;✗ oversold by 37;✗ oversold by 52;–'));
    t.ok(rows.includes('setnx;✓ held;✓ held;✗ oversold by 2'));
    t.match(text, 'setnx took 48 s and setnx-double-check 4 s: 12.0x');

    const header = rows.findIndex((row) => row.includes('foreign releases'));
    const setnx = rows.slice(header).find((row) => row.startsWith('setnx;'));
    t.equal(setnx.split(';')[rows[header].split(';').indexOf('foreign releases')], '11');
  });

  t.test(`${render.name} shows a missed requirement and why a result was not judged`, async (t) => {
    const missed = { requirement: 'p99=5', scenario: 'rush', strategy: 'batched', replicas: 2, actual: 31, met: false };
    const text = render(report([result({ held: false, unjudged: 'no request won' })], { requirements: [missed] }));
    t.ok(rowsOf(text).includes('p99=5;batched;rush on 2 replicas;‼ missed;31'));
    t.match(text, 'batched was not judged: no request won.');
  });
}

t.test('a cell of the matrix shows the worst of its results', async (t) => {
  const unjudged = result({ held: false, unjudged: 'no request won' });
  t.equal(matrixCell(result({ held: false, violation: '3 sends failed' })), '‼ 3 sends failed');
  t.equal(matrixCell(result(), result()), '✓ held');
  t.equal(matrixCell(result(), unjudged), '? not judged');
  t.equal(matrixCell(unjudged, oversold(2), oversold(1)), '✗ oversold by 3');
  t.equal(matrixCell(oversold(1), result({ held: false, lost: 4 })), '‼ oversold by 1, lost 4');
  t.equal(matrixCell(result({ held: false, undersold: 2, duplicates: 1 })), '‼ left 2 unsold, duplicated 1');
});

t.test('under chaos the matrix has a column for each fault, and a terminal gets them four at a time', async (t) => {
  const faults = chaos.scenarios.map(({ name }) => name);
  t.equal(rowsOf(renderMarkdown(chaos))[0], ['strategy', ...faults].join(';'));
  t.same(rowsOf(renderTerminal(chaos)).slice(-3), [
    'strategy;failover;kill-nginx',
    'batched;✓ held;✓ held',
    'batched-no-wait;✗ lost 3;✗ lost 3',
  ]);
});

t.test("a race is told in the order of its steps, with the mildest condition's trace", async (t) => {
  const text = renderMarkdown(comparison);
  t.match(text, '### none: rush on 1 replica');
  t.match(text, "A's lease of 200 ms ran out before it had written, and B was given the lock 200 ms after A.");
  t.same(rowsOf(text).slice(-5, -1), [
    '211.00;;reads stock 1',
    '312.00;buys, leaving 0;',
    "313.00;frees another's lock;",
    '512.00;;buys, leaving -1',
  ]);
});

t.test("users' text is neither Markdown nor a command to the terminal", async (t) => {
  const hostile = probeOf('a|b\n# <img src=x> [c](d) \x1b[2J');
  t.notOk(renderTerminal(hostile).includes('\x1b'));
  const markdown = renderMarkdown(hostile);
  t.notMatch(markdown, /(?<!\\)[<[]|^# \\</m);
  const [header, , row] = rowsOf(markdown);
  t.equal(row.split(';').length, header.split(';').length);
});

t.test('--out is made where it is missing, and report.json is the report as it stands', async (t) => {
  const dir = join(t.testdir(), 'a', 'b');
  await prepareOut(dir);
  await writeReport(comparison, dir);
  t.same(JSON.parse(await readFile(join(dir, 'report.json'), 'utf8')), comparison);
  t.equal(await readFile(join(dir, 'report.md'), 'utf8'), renderMarkdown(comparison));
});

t.test('an --out that cannot be written is refused in one line', async (t) => {
  const dir = t.testdir({ file: '', taken: { 'report.html': {} } });
  await t.rejects(prepareOut(join(dir, 'file')), /^cannot write the report to --out .*file: EEXIST.*$/);
  await t.rejects(prepareOut(join(dir, 'file', 'below')), /^cannot write the report .*ENOTDIR.*$/);
  await t.rejects(prepareOut(join(dir, 'taken')), /report.html is a folder$/);
});
