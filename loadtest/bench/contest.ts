import { median, type BenchRow } from './row.js';

/**
 * Runs each contender once to warm it, then all of them in turn for `rounds`, so that a machine's drift falls on all
 * alike. Gives each one's runs.
 */
export async function interleave<Run>(contenders: (() => Promise<Run>)[], rounds: number): Promise<Run[][]> {
  const runs = contenders.map((): Run[] => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, contender] of contenders.entries()) {
      const run = await contender();
      if (round > 0) runs[index]!.push(run);
    }
  }
  return runs;
}

export async function medians(contenders: (() => Promise<number>)[], rounds: number): Promise<number[]> {
  return (await interleave(contenders, rounds)).map(median);
}

export async function elapsedMs(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

/** A contender: the mean time of `calls` calls in turn. Each is given a number that no earlier call had. */
export function msEach(calls: number, call: (n: number) => Promise<unknown>): () => Promise<number> {
  let n = 0;
  const callAll = async (): Promise<void> => {
    for (const end = n + calls; n < end; n++) await call(n);
  };
  return async () => (await elapsedMs(callAll)) / calls;
}

type Figure = Pick<BenchRow, 'bench' | 'figure' | 'unit' | 'ours'>;

export interface Goal {
  atLeast?: number;
  atMost?: number;
  /** What the bound is on: the ratio, unless said otherwise. */
  of?: 'ratio' | 'ours';
}

export function against(figure: Figure, baseline: string, theirs: number, goal: Goal = {}): BenchRow {
  const { atLeast, atMost, of = 'ratio' } = goal;
  const row = { ...figure, baseline, theirs, ratio: figure.ours / theirs };
  const unit = of === 'ratio' ? 'x' : ` ${figure.unit}`;
  if (atLeast !== undefined) return { ...row, target: `≥ ${atLeast}${unit}`, met: row[of] >= atLeast };
  return atMost === undefined ? row : { ...row, target: `≤ ${atMost}${unit}`, met: row[of] <= atMost };
}

export function within(figure: Figure, limit: number): BenchRow {
  return against(figure, 'the limit', limit, { atMost: 1 });
}
