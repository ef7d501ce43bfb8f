import t from 'tap';
import { faults } from '#dist/loadtest/faults/index.js';
import { marks, outcomeOf } from '#dist/loadtest/report/outcome.js';
import { chaosInLanes, save, sum } from './soak-support.js';
import { resultOf } from './support.js';

const strategies = (process.env.SOAK_STRATEGIES ?? 'all').split(',');

function markdownMatrix(report) {
  const row = (cells) => `| ${cells.join(' | ')} |`;
  const cell = (result) => (result ? marks[outcomeOf(result).kind] : '');
  const names = report.scenarios.map(({ name }) => name);
  return [
    row(['strategy', ...names, 'kill-holder stall']),
    row(Array(names.length + 2).fill('---')),
    ...report.strategies.map(({ name: strategy }) => {
      const stallMs = resultOf(report, { strategy, scenario: 'kill-holder' })?.stallMs;
      const cells = names.map((scenario) => cell(resultOf(report, { strategy, scenario })));
      return row([`\`${strategy}\``, ...cells, stallMs === undefined ? '' : `${stallMs} ms`]);
    }),
  ].join('\n');
}

t.test('every strategy keeps its promises under every fault', async (t) => {
  const on = (redis) => faults.filter((fault) => fault.redis === redis && !fault.needsSink).map(({ name }) => name);
  const report = await chaosInLanes('node scripts/run-tests.js soak matrix', [
    [{ strategies, faults: on(undefined) }],
    [
      { strategies, faults: ['freeze-primary'] },
      { strategies, faults: on('cluster') },
    ],
    [
      { strategies, faults: ['failover'] },
      { strategies, faults: ['kill-sink'] },
    ],
  ]);
  t.same(report.verdict.problems, []);
  t.same(
    report.results
      .filter(({ condition, promised, oversold }) => /frozen|lost/.test(condition) && !promised && oversold === 0)
      .map(({ strategy, scenario }) => `${strategy} under ${scenario}`),
    [],
    'a frozen holder or a lost lock breaks every strategy that does not promise to survive it',
  );
  console.log(`\n${markdownMatrix(report)}\n`);
  t.comment(`${sum(report.results, 'faults')} faults, ${sum(report.results, 'requests')} requests`);
  await save(t, report, 'matrix');
});
