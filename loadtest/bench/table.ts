import { markdownTable } from 'markdown-table';
import type { BenchRow } from './row.js';

const figure = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });
const withUnit = (value: number, unit: string): string =>
  `${figure.format(value)}${unit.startsWith('/') ? '' : ' '}${unit}`;

/** Markdown, which reads as well in a terminal as in docs/performance.md. */
export function renderRows(rows: BenchRow[]): string {
  const cells = rows.map(({ bench, figure: name, unit, ours, baseline, theirs, ratio, target, met }) => [
    bench,
    name,
    withUnit(ours, unit),
    baseline,
    withUnit(theirs, unit),
    // A baseline may spend nothing, as the floor does in Redis.
    theirs === 0 ? '' : `${figure.format(ratio)}x`,
    target ? `${target}: ${met ? 'met' : 'MISSED'}` : '',
  ]);
  return markdownTable([['bench', 'figure', 'Seckill', 'against', 'which has', 'ratio', 'target'], ...cells], {
    align: ['l', 'l', 'r', 'l', 'r', 'r', 'l'],
  });
}
