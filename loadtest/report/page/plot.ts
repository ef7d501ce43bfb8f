import * as Plot from '@observablehq/plot';
import { html } from 'ghtml';
import { parseHTML } from 'linkedom';

/** Every chart is drawn for a phone's width, and a wider screen sets several side by side. */
export const chartWidth = 360;

/** The page's style sheet defines these, for light and dark. They differ in tone or texture as well as in hue. */
export const ink = {
  main: 'var(--main)',
  pale: 'var(--pale)',
  bad: 'var(--bad)',
  badHatch: 'url(#bad-hatch)',
  mainHatch: 'url(#main-hatch)',
  paper: 'var(--card)',
};

export const hatches = html`<svg class="defs" aria-hidden="true">
  !${['bad', 'main'].map(
    (name) =>
      html`<pattern id="${name}-hatch" width="4" height="4" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
        <rect width="1.6" height="4" fill="var(--${name})" />
      </pattern>`,
  )}
</svg>`;

/** Draws to static SVG, so that the page needs no script. `description` is what a screen reader says. */
export function drawSvg(description: string, options: Plot.PlotOptions): string {
  const { document } = parseHTML('<html></html>') as { document: never };
  const svg = Plot.plot({ document, width: chartWidth, className: 'chart', ...options }) as { outerHTML: string };
  return html`<div role="img" aria-label="${description}">!${svg.outerHTML}</div>`;
}

/** A swatch's name is a class in the style sheet. */
export type Key = [swatch: string, meaning: string];

export const drawKeys = (keys: Key[]): string =>
  html`<p class="keys">!${keys.map(([swatch, meaning]) => html`<span><i class="${swatch}"></i>${meaning}</span>`)}</p>`;

export const drawFigure = (title: string, keys: Key[], svg: string): string =>
  html`<figure>
    <figcaption>${title}</figcaption>
    !${drawKeys(keys)} !${svg}
  </figure>`;
