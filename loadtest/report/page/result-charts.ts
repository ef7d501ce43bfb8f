import * as Plot from '@observablehq/plot';
import type { Result } from '../../results.js';
import { count, duration, figure, shortNumber } from '../format.js';
import { drawFigure, drawSvg, ink, type Key } from './plot.js';

/** A probe's one result is named for its URL, which no axis has room for. */
const y = ({ replicas, strategy }: Result) => (replicas > 0 ? strategy : 'endpoint');

/** One row for each strategy, with a figure at its right-hand end. */
function rowChart(
  title: string,
  results: Result[],
  keys: Key[],
  label: (result: Result) => string,
  options: Plot.PlotOptions,
) {
  const svg = drawSvg(`${title}: ${results.map((result) => `${result.strategy} ${label(result)}`).join(', ')}`, {
    height: results.length * 24 + 28,
    marginTop: 2,
    marginBottom: 26,
    marginLeft: 124,
    marginRight: 12 + 7 * Math.max(...results.map((result) => label(result).length)),
    x: { label: null, ticks: 3, tickFormat: shortNumber, grid: true, zero: true, ...options.x },
    y: { domain: results.map(y), padding: 0.3, type: 'band' },
    marks: [
      Plot.axisY({ label: null, tickSize: 0, lineWidth: 11, textOverflow: 'ellipsis' }),
      options.marks,
      Plot.text(results, { y, text: label, frameAnchor: 'right', textAnchor: 'start', dx: 8 }),
    ],
  });
  return drawFigure(title, keys, svg);
}

export function soldChart(results: Result[]): string {
  const withinStock = (result: Result) => Math.min(result.sold, result.stock);
  const keys: Key[] = [
    ['main', 'sold'],
    ['bad-hatch', 'beyond the stock'],
    ['tick', 'stock'],
  ];
  return rowChart('Units sold against stock', results, keys, ({ sold, stock }) => `${count(sold)}/${count(stock)}`, {
    x: { tickFormat: (units: number) => (Number.isInteger(units) ? shortNumber(units) : '') },
    marks: [
      Plot.barX(results, { y, x1: 0, x2: withinStock, fill: ink.main }),
      Plot.barX(
        results.filter(({ sold, stock }) => sold > stock),
        { y, x1: 'stock', x2: 'sold', fill: ink.badHatch, stroke: ink.bad },
      ),
      Plot.tickX(results, { y, x: 'stock', strokeWidth: 2, inset: -3 }),
    ],
  });
}

export function throughputChart(results: Result[]): string {
  const pastEdge = ({ requestsPerSecond, requests, edgeHits }: Result) =>
    requestsPerSecond * (1 - edgeHits / Math.max(requests, 1));
  const cached = results.filter((result) => result.edgeHits > 0);
  const keys: Key[] = [['main', results[0]?.replicas ? 'reached a replica' : 'answered']];
  if (cached.length > 0) keys.push(['main-hatch', "answered by nginx's cache"]);
  return rowChart('Requests a second', results, keys, (result) => figure(result.requestsPerSecond), {
    marks: [
      Plot.barX(results, { y, x1: 0, x2: pastEdge, fill: ink.main }),
      Plot.barX(cached, { y, x1: pastEdge, x2: 'requestsPerSecond', fill: ink.mainHatch, stroke: ink.main }),
    ],
  });
}

export function latencyChart(results: Result[]): string {
  // A logarithmic axis has no place for zero.
  const at = (name: 'p50' | 'p99' | 'max') => (result: Result) => Math.max(result.latencyMs[name], 0.1);
  const lowest = Math.floor(Math.log10(Math.min(...results.map(at('p50')))));
  const highest = Math.max(Math.ceil(Math.log10(Math.max(...results.map(at('max'))))), lowest + 1);
  const ticks = Array.from({ length: highest - lowest + 1 }, (_, step) => 10 ** (lowest + step));
  const keys: Key[] = [
    ['ring', 'p50'],
    ['dot', 'p99, with its figure'],
    ['tick', 'max'],
  ];
  return rowChart('Latency in ms, logarithmic', results, keys, (result) => duration(result.latencyMs.p99), {
    x: { type: 'log', zero: false, domain: [10 ** lowest, 10 ** highest], ticks, tickFormat: shortNumber },
    marks: [
      Plot.ruleY(results, { y, x1: at('p50'), x2: at('max'), stroke: ink.main }),
      Plot.tickX(results, { y, x: at('max'), inset: 3, strokeWidth: 2 }),
      Plot.dot(results, { y, x: at('p50'), r: 3.5, stroke: ink.main, fill: ink.paper }),
      Plot.dot(results, { y, x: at('p99'), r: 3.5, fill: ink.main }),
    ],
  });
}
