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

type Figure = Pick<BenchRow, 'bench' | 'figure' | 'unit' | 'ours'>;

export function against(
  figure: Figure,
  baseline: string,
  theirs: number,
  goal: { atLeast?: number; atMost?: number } = {},
): BenchRow {
  const ratio = figure.ours / theirs;
  const { atLeast, atMost } = goal;
  const row = { ...figure, baseline, theirs, ratio };
  if (atLeast !== undefined) return { ...row, target: `≥ ${atLeast}x`, met: ratio >= atLeast };
  return atMost === undefined ? row : { ...row, target: `≤ ${atMost}x`, met: ratio <= atMost };
}

export function within(figure: Figure, limit: number): BenchRow {
  return against(figure, 'the limit', limit, { atMost: 1 });
}
