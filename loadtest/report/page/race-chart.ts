import * as Plot from '@observablehq/plot';
import type { Race } from '../../results.js';
import { count, figure } from '../format.js';
import { criticalSteps, laneOf } from '../races.js';
import { drawSvg, ink, type Key } from './plot.js';

export const raceKeys: Key[] = [
  ['ring', 'reads the stock'],
  ['dot', 'writes its order'],
  ['pale', 'believes it holds the lock'],
  ['bad-hatch', 'both have read, neither has written'],
];

/** Two requests on one true time axis. The hatched stretch is the race. */
export function raceChart({ requests, stock }: Race, story: string): string {
  const lanes = requests.map((racer, index) => {
    const { locked, read, wrote } = criticalSteps(racer);
    return {
      lane: laneOf(racer, index),
      lockedMs: locked?.atMs,
      readMs: read?.atMs ?? NaN,
      wroteMs: wrote?.atMs ?? NaN,
      endMs: racer.steps.at(-1)?.atMs,
      left: wrote?.stock,
    };
  });
  const bothRead = Math.max(...lanes.map((lane) => lane.readMs));
  const firstWrote = Math.min(...lanes.map((lane) => lane.wroteMs));
  const y = 'lane';
  const halo = { stroke: ink.paper, strokeWidth: 4, fill: 'currentColor' };
  return drawSvg(story, {
    height: 150,
    marginTop: 4,
    marginBottom: 34,
    marginLeft: 58,
    marginRight: 12,
    x: { label: 'ms', labelArrow: false, ticks: 5, tickFormat: figure, inset: 30 },
    y: {
      type: 'band',
      domain: lanes.map(({ lane }) => lane),
      label: null,
      tickSize: 0,
      tickFormat: (lane: string) => lane.replace(' on ', '\n'),
    },
    marks: [
      Plot.ruleY(lanes, { y, strokeOpacity: 0.15 }),
      Plot.ruleY(lanes, { y, x1: 'lockedMs', x2: 'endMs', stroke: ink.pale, strokeWidth: 16 }),
      bothRead < firstWrote
        ? Plot.rectX([0], { x1: bothRead, x2: firstWrote, fill: ink.badHatch, opacity: 0.3 })
        : null,
      Plot.ruleY(lanes, { y, x1: 'readMs', x2: 'wroteMs', stroke: ink.main, strokeWidth: 3 }),
      Plot.dot(lanes, { y, x: 'readMs', r: 5, stroke: ink.main, strokeWidth: 2, fill: ink.paper }),
      Plot.dot(lanes, { y, x: 'wroteMs', r: 5.5, fill: ink.main }),
      Plot.text(lanes, { y, x: 'readMs', text: () => `sees ${count(stock)}`, dy: -16, ...halo }),
      Plot.text(lanes, {
        y,
        x: 'wroteMs',
        text: ({ left }: { left?: number }) => (left === undefined ? 'buys' : `leaves ${count(left)}`),
        dy: 16,
        fontWeight: 'bold',
        ...halo,
      }),
    ],
  });
}
