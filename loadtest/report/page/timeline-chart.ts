import * as Plot from '@observablehq/plot';
import { html } from 'ghtml';
import type { Result, Timeline } from '../../results.js';
import { duration, shortNumber } from '../format.js';
import { outcomeOf } from '../outcome.js';
import { cellText } from '../tables.js';
import { drawFigure, drawSvg, ink, type Key } from './plot.js';

const layers = [
  ['won', ink.main],
  ['refused', ink.pale],
  ['failed', ink.badHatch],
] as const;

const plotHeight = 116;

const keys: Key[] = [
  ['main', 'won'],
  ['pale', 'refused'],
  ['bad-hatch', '503 or unknown'],
  ['band', 'fault'],
];

/** Replies a second through one round, with each fault from when it struck to when it had healed. */
export function timelineChart(result: Result, { bucketMs, buckets, marks }: Timeline): string {
  // A step is drawn from its point to the next, so the last bucket needs a point at its end.
  const points = [...buckets, ...buckets.slice(-1).map((last) => ({ ...last, atMs: last.atMs + bucketMs }))];
  const rates = layers.flatMap(([name, fill]) =>
    points.map((bucket) => ({ fill, second: bucket.atMs / 1000, rate: (bucket[name] * 1000) / bucketMs })),
  );
  const faults = marks.map(({ fromMs, toMs }, index) => ({ from: fromMs / 1000, to: toMs / 1000, number: index + 1 }));
  const stall = result.stallMs === undefined ? '' : `Longest stall: ${duration(result.stallMs)}.`;
  const svg = drawSvg(`Replies a second of ${result.strategy} under ${result.scenario}. ${stall}`, {
    height: plotHeight + 68,
    marginTop: 34,
    marginBottom: 34,
    marginLeft: 38,
    marginRight: 12,
    color: { type: 'identity' },
    x: { label: 'seconds', labelArrow: false, ticks: 6, tickFormat: shortNumber },
    y: { label: 'replies/s', labelArrow: false, ticks: 4, tickFormat: shortNumber, grid: true, zero: true },
    marks: [
      Plot.rectX(faults, { x1: 'from', x2: 'to', fillOpacity: 0.1 }),
      Plot.areaY(rates, { x: 'second', y: 'rate', z: 'fill', fill: 'fill', curve: 'step-after' }),
      Plot.ruleY([0]),
      Plot.ruleX(faults, { x: 'from', strokeDasharray: '3 2', insetTop: -16 }),
      // Above the replies, which may hide the band.
      Plot.rectX(faults, { x1: 'from', x2: 'to', insetTop: -5, insetBottom: plotHeight + 2 }),
      Plot.text(faults, {
        x: 'from',
        text: 'number',
        frameAnchor: 'top',
        textAnchor: 'start',
        dx: 3,
        dy: -17,
        fontWeight: 'bold',
      }),
    ],
  });
  const struck = marks.map(
    ({ label, fromMs, toMs }) => html`<li>${label}, at ${duration(fromMs)} for ${duration(toMs - fromMs)}</li>`,
  );
  return drawFigure(
    `${result.strategy}: ${cellText(outcomeOf(result))}`,
    keys,
    html`!${svg}
      <ol class="note">
        !${struck}
      </ol>
      <p class="stall">${stall}</p>`,
  );
}
