import { against } from '../contest.js';
import { median, type BenchRow } from '../row.js';
import type { Library } from './contenders.js';
import { withLockNode } from './lock-node.js';
import { FIGURES, SCENARIOS, type Scenario } from './scenarios.js';
import { Workers, type Figures } from './workers.js';

const PEERS: Library[] = ['redlock', 'redis-semaphore'];

interface Entrant {
  label: string;
  library: Library;
  retryMs: number;
  runs: Figures[];
}

/** The toolkit's `lock` beside its peers. Each figure is a median, set against the best median of any peer. */
export function benchLocks(scenarios: Scenario[] = SCENARIOS): Promise<BenchRow[]> {
  return withLockNode(async (url) => {
    const workers = new Workers(url);
    try {
      const rows: BenchRow[] = [];
      for (const scenario of scenarios) rows.push(...compare(scenario, await race(scenario, workers)));
      return rows;
    } finally {
      workers.stop();
    }
  });
}

/** Entrants take turns, each round starting with another, so that a slow spell of the machine favours none. */
async function race(scenario: Scenario, workers: Workers): Promise<Entrant[]> {
  const { processes, waiters, command, retriesMs, rounds, durationMs } = scenario;
  const entrants: Entrant[] = [{ label: 'seckill', library: 'seckill', retryMs: 0, runs: [] }];
  for (const library of PEERS) {
    for (const retryMs of retriesMs) {
      entrants.push({ label: waiters > 1 ? `${library}, ${retryMs} ms retries` : library, library, retryMs, runs: [] });
    }
  }
  const job = { name: 'bench', waiters, command, durationMs };

  for (const library of ['seckill' as const, ...PEERS]) {
    await workers.measure(processes, { ...job, library, retryMs: 1, durationMs: scenario.warmUpMs });
  }
  for (let round = 0; round < rounds; round++) {
    for (let turn = 0; turn < entrants.length; turn++) {
      const { library, retryMs, runs } = entrants[(round + turn) % entrants.length]!;
      runs.push(await workers.measure(processes, { ...job, library, retryMs }));
    }
  }
  return entrants;
}

function compare({ bench, figures }: Scenario, entrants: Entrant[]): BenchRow[] {
  return (Object.keys(figures) as (keyof Figures)[]).map((key) => {
    const { figure, unit, best } = FIGURES[key];
    const [seckill, ...peers] = entrants.map(({ label, runs }) => ({
      label,
      value: median(runs.map((run) => run[key])),
    }));
    const peer = peers.sort((a, b) => a.value - b.value).at(best === 'highest' ? -1 : 0)!;
    return against({ bench, figure, unit, ours: seckill!.value }, peer.label, peer.value, figures[key]);
  });
}
