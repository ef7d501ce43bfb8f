import { pick } from '../names.js';
import type { Progress } from '../progress.js';
import { benchGrowth } from './growth.js';
import { benchLocks } from './locks/index.js';
import { benchLockKinds } from './locks/kinds.js';
import { benchReport } from './report.js';
import { benchRoutes } from './routes.js';
import { benchSink } from './sink.js';
import { benchOverload } from './overload.js';
import { Rig, type BenchOptions } from './rig.js';
import type { BenchRow } from './row.js';
import { benchStartup } from './startup.js';
import { benchExpiry, benchHotSale } from './store.js';
import { throughputBenches } from './throughput.js';

const benches = Object.entries<(rig: Rig) => Promise<BenchRow[]>>({
  ...throughputBenches,
  'hot-sale': benchHotSale,
  expiry: benchExpiry,
  overload: benchOverload,
  growth: benchGrowth,
  routes: benchRoutes,
  locks: () => benchLocks(),
  'every-lock': benchLockKinds,
  sink: () => benchSink(),
  report: benchReport,
  startup: benchStartup,
}).map(([name, run]) => ({ name, run }));

/** Each benchmark has clusters of its own, so that none inherits another's data or warmth. */
export async function runBenches(names: string[], options: BenchOptions, progress: Progress): Promise<BenchRow[]> {
  const chosen = pick('benchmark', names, benches);
  const rows: BenchRow[] = [];
  for (const [done, { name, run }] of chosen.entries()) {
    progress.show(name, done, chosen.length);
    const rig = new Rig(options);
    rows.push(...(await run(rig).finally(() => rig.stop())));
  }
  return rows;
}
