/** One measured figure beside its baseline. `ratio` is `ours / theirs`. */
export interface BenchRow {
  bench: string;
  figure: string;
  unit: string;
  ours: number;
  baseline: string;
  theirs: number;
  ratio: number;
  target?: string;
  met?: boolean;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)]! + sorted[Math.ceil(middle)]!) / 2;
}
