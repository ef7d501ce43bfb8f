import pLimit from 'p-limit';
import t from 'tap';
import { compare } from '#dist/loadtest/compare/compare.js';
import { save, sizeOf, sum } from './soak-support.js';
import { registry } from './support.js';

const runs = sizeOf('RUNS', 20);

/** The table that the README leads with: where each strategy holds, of one replica, several, and a slow holder. */
const expected = (strategy) =>
  ({
    none: [],
    'local-mutex': ['one-replica'],
    setnx: ['one-replica', 'replicas'],
    'setnx-double-check': ['one-replica', 'replicas'],
    'lua-release': ['one-replica', 'replicas'],
  })[strategy] ?? ['one-replica', 'replicas', 'slow-holder'];

t.test(`the demo's three columns come out the same ${runs} times in ${runs}`, async (t) => {
  const results = [];
  // Two at a time, as a run spends half of its time waiting on polls and leases.
  await pLimit(2).map(Array(runs), async (_, index) => {
    const run = index + 1;
    const command = 'seckill compare --scenario rush,slow-holder';
    const report = await compare({ registry, scenarios: ['rush', 'slow-holder'], command });
    const surprises = report.results.filter(
      ({ strategy, condition, held, oversold }) => !(expected(strategy).includes(condition) ? held : oversold > 0),
    );
    t.same(surprises, [], `run ${run}`);
    results.push(...report.results);
    if (surprises.length > 0 || run === runs) await save(t, report, run === runs ? 'columns' : `columns-${run}`);
  });
  t.comment(`${results.length} cells, ${sum(results, 'rounds')} rounds, ${sum(results, 'requests')} requests`);
  t.comment(`most rounds that a race needed: ${Math.max(...results.map(({ rounds }) => rounds))}`);
});
