/** The benchmarks that set one way of selling against another, through nginx. */
import { strategies } from '../../services/seckill/strategies/index.js';
import { against, interleave } from './contest.js';
import type { Rig } from './rig.js';
import { median, type BenchRow } from './row.js';
import { sell, type Selling, type Sold } from './selling.js';
import { canReadUsage } from './usage.js';

type Rival = [name: string, selling: Selling, atLeast?: number];

async function race(
  rig: Rig,
  bench: string,
  figure: string,
  ours: Selling,
  rivals: Rival[],
  withCosts = false,
): Promise<BenchRow[]> {
  const entrants = [ours, ...rivals.map(([, selling]) => selling)];
  const [own, ...others] = await interleave(
    entrants.map((selling) => () => sell(rig, selling)),
    rig.options.rounds,
  );
  const rate = (runs: Sold[]): number => median(runs.map(({ perSecond }) => perSecond));
  const rows = rivals.map(([name, , atLeast], at) =>
    against({ bench, figure, unit: '/s', ours: rate(own!) }, name, rate(others[at]!), { atLeast }),
  );
  if (!withCosts || !canReadUsage) return rows;

  const parts = [
    ['nginx', 'nginx'],
    ['replica', 'a replica'],
    ['data', 'Redis'],
  ] as const;
  const costs = parts.map(([role, part]) => {
    const cost = (runs: Sold[]): number => median(runs.map(({ micros }) => micros[role]));
    return against(
      { bench, figure: `CPU a request, in ${part}`, unit: 'µs', ours: cost(own!) },
      rivals[0]![0],
      cost(others[0]!),
    );
  });
  return [...rows, ...costs];
}

const rush = { stock: 1000 };
const keyedRush = { ...rush, withKeys: true };
/** Fifteen contenders, most of them far apart. */
const brief: Selling = { site: 'extras', seconds: 1 };
const slowWork = { workMs: 5 };

export const throughputBenches: Record<string, (rig: Rig) => Promise<BenchRow[]>> = {
  rush: (rig) => race(rig, 'rush', 'requests', rush, [['lean script', { ...rush, site: 'lean' }, 4]], true),

  'keyed-rush': (rig) =>
    race(rig, 'keyed-rush', 'requests', keyedRush, [['floor', { ...keyedRush, site: 'floor' }, 0.85]], true),

  orders: (rig) =>
    race(
      rig,
      'orders',
      'orders',
      {},
      [
        ['lean script', { site: 'lean' }, 1.1],
        ['floor', { site: 'floor' }, 0.8],
      ],
      true,
    ),

  'signed-orders': (rig) => race(rig, 'signed-orders', 'orders', { isSigned: true }, [['orders', {}, 0.8]]),

  'many-sales': (rig) =>
    race(rig, 'many-sales', 'orders, over 1,000 sales', { sales: 1000 }, [['orders', {}, 0.7]], true),

  replicated: (rig) =>
    race(rig, 'replicated', 'orders, on Sentinel', { site: 'sentinel' }, [
      ['atomic', { site: 'sentinel', strategy: 'atomic' }, 2],
    ]),

  strategies: (rig) =>
    race(
      rig,
      'strategies',
      'orders of batched',
      {},
      ['setnx', 'redlock'].map((strategy): Rival => [strategy, { strategy }, 10]),
    ),

  'every-strategy': (rig) =>
    race(
      rig,
      'every-strategy',
      'orders of batched',
      brief,
      strategies
        .filter(({ name }) => name !== 'batched')
        .map(({ name }): Rival => [name, { ...brief, strategy: name }]),
    ),

  segments: (rig) =>
    race(rig, 'segments', 'orders of segmented, 5 ms of work', { strategy: 'segmented', lab: slowWork }, [
      ['watchdog', { strategy: 'watchdog', lab: slowWork }, 5],
    ]),
};
