/** How long the three files of a real run's report take to write. */
import { makeTempFolder } from '../../infra/native/reaper.js';
import { strategies } from '../../services/seckill/strategies/index.js';
import { compare } from '../compare/compare.js';
import { writeReport } from '../report/index.js';
import { against, elapsedMs, medians } from './contest.js';
import type { Rig } from './rig.js';
import type { BenchRow } from './row.js';

export async function benchReport({ options }: Rig): Promise<BenchRow[]> {
  const run = { registry: [...strategies], own: [], rounds: 1 };
  const small = await compare({ ...run, strategies: ['none', 'batched'], replicas: [2] });
  const large = await compare({ ...run, scenarios: ['rush', 'repeat-buyer', 'slow-holder'] });
  const folder = makeTempFolder();
  try {
    const writes = [large, small].map((report) => () => elapsedMs(() => writeReport(report, folder.path)));
    const [ours, theirs] = await medians(writes, options.rounds);
    const figure = `a report of ${large.results.length} results`;
    return [against({ bench: 'report', figure, unit: 'ms', ours: ours! }, `one of ${small.results.length}`, theirs!)];
  } finally {
    await folder.remove();
  }
}
