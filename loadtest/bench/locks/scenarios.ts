import type { Goal } from '../contest.js';
import type { Figures } from './workers.js';

export interface Scenario {
  bench: string;
  processes: number;
  waiters: number;
  command: boolean;
  /** The pauses between a peer's tries. */
  retriesMs: number[];
  /** Unmeasured, for each library, so that the JIT has done its work. */
  warmUpMs: number;
  rounds: number;
  durationMs: number;
  figures: Partial<Record<keyof Figures, Goal>>;
}

export const FIGURES: Record<keyof Figures, { figure: string; unit: string; best: 'highest' | 'lowest' }> = {
  grantsPerSecond: { figure: 'grants', unit: '/s', best: 'highest' },
  p99WaitMs: { figure: 'p99 wait', unit: 'ms', best: 'lowest' },
  longestWaitMs: { figure: 'longest wait', unit: 'ms', best: 'lowest' },
  sharePercent: { figure: 'smaller share of grants', unit: '%', best: 'highest' },
  roundTrips: { figure: 'round trips', unit: 'per grant', best: 'lowest' },
};

const contended = { processes: 2, waiters: 32, retriesMs: [1, 2, 5, 10], warmUpMs: 600, rounds: 3, durationMs: 500 };

export const SCENARIOS: Scenario[] = [
  {
    bench: 'lock, uncontended',
    processes: 1,
    waiters: 1,
    command: false,
    retriesMs: [10],
    warmUpMs: 1000,
    rounds: 25,
    durationMs: 150,
    figures: {
      grantsPerSecond: { atLeast: 0.9 },
      // Reading Redis's counter adds a few reads of its own.
      roundTrips: { of: 'ours', atMost: 2.05 },
    },
  },
  {
    bench: 'lock, 2 x 32 waiters',
    ...contended,
    command: false,
    figures: {
      grantsPerSecond: { atLeast: 5 },
      p99WaitMs: { atMost: 0.1 },
      longestWaitMs: {},
      sharePercent: { of: 'ours', atLeast: 25 },
    },
  },
  {
    bench: 'lock, 2 x 32 waiters, one command inside',
    ...contended,
    command: true,
    figures: { grantsPerSecond: { atLeast: 2 }, p99WaitMs: {}, longestWaitMs: {} },
  },
];
