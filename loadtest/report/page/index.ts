/** report.html: one file with no script and no link to anything. In a template, `!${}` is markup and `${}` is text. */
import { readFileSync } from 'node:fs';
import { html } from 'ghtml';
import type { Report, Status } from '../../results.js';
import { plural } from '../format.js';
import { legendFor, marks } from '../outcome.js';
import { racesOf } from '../races.js';
import { type Section, sectionsOf } from '../sections.js';
import { matrixTable, requirementsTable, resultsTable, runFacts } from '../tables.js';
import { drawKeys, hatches } from './plot.js';
import { raceChart, raceKeys } from './race-chart.js';
import { latencyChart, soldChart, throughputChart } from './result-charts.js';
import { drawTable } from './table.js';
import { timelineChart } from './timeline-chart.js';

const style = `<style>${readFileSync(new URL('./page.css', import.meta.url), 'utf8')}</style>`;

const badges: Record<Status, string> = { held: 'Passed', broken: 'Failed', unjudged: 'Not judged' };

export function renderPage(report: Report): string {
  const requirements = requirementsTable(report);
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
        <title>seckill ${report.kind}: ${report.verdict.summary}</title>
        !${style}
      </head>
      <body>
        !${hatches}
        <main>
          !${verdict(report)} !${matrix(report)}
          !${requirements && titled('Requirements', drawTable(requirements, 'results', 'Requirements'))}
          !${races(report)} !${sectionsOf(report).map(measurements)} !${strategies(report)}
          !${titled('The run', definitions(runFacts(report)))}
        </main>
      </body>
    </html>`;
}

const titled = (title: string, body: string): string =>
  html`<section>
    <h2>${title}</h2>
    !${body}
  </section>`;

const list = (items: string[], className: string): string =>
  items.length > 0 ? `<ul class="${className}">${items.map((item) => html`<li>${item}</li>`).join('')}</ul>` : '';

const definitions = (pairs: [string, string][]): string =>
  `<dl>${pairs
    .map(
      ([name, value]) =>
        html`<dt>${name}</dt>
          <dd>${value}</dd>`,
    )
    .join('')}</dl>`;

function verdict({ kind, verdict: { status, summary, problems }, results, strategies, startedAt }: Report): string {
  // Set apart, or "none oversold" would read as good news.
  const isName = (word: string) => strategies.some(({ name }) => name === word);
  const words = summary.split(/([\w-]+)/).map((word) => (isName(word) ? html`<code>${word}</code>` : html`${word}`));
  const requests = results.reduce((sum, result) => sum + result.requests, 0);
  return html`<header>
    <p class="eyebrow">
      <span class="badge ${status}">${marks[status]} ${badges[status]}</span>
      <span>seckill ${kind} · ${plural(requests, 'request')} · ${startedAt.slice(0, 10)}</span>
    </p>
    <h1>!${words}</h1>
    !${list(problems, 'problems')}
  </header>`;
}

function matrix(report: Report): string {
  const table = matrixTable(report);
  if (!table) return '';
  const label = `Strategies by ${report.kind === 'chaos' ? 'fault' : 'condition'}`;
  return drawTable(table, 'matrix', label) + list(legendFor(table.rows.flat()), 'keys');
}

function races(report: Report): string {
  const cards = racesOf(report).map(
    ({ strategy, where, race, story, steps }) =>
      html`<article class="race">
        <h3>${strategy} <small>${where}</small></h3>
        <p>${story}</p>
        !${raceChart(race, story)} !${drawTable(steps, 'steps', `The steps of ${strategy}'s race`)}
        <p class="note">Sale ${race.sale}, requests ${race.requests.map(({ request }) => request).join(' and ')}</p>
      </article>`,
  );
  if (cards.length === 0) return '';
  return titled(
    'The race itself',
    html`<p>Two real requests from this run's trace, for each strategy that oversold.</p>
      !${drawKeys(raceKeys)}
      <div class="grid">!${cards}</div>`,
  );
}

function measurements({ title, summary, settings, results, ratios, notes }: Section): string {
  const timelines = results.map((result) => result.timeline && timelineChart(result, result.timeline));
  const evidence = results.flatMap(({ strategy, evidence }) => evidence.map(({ detail }) => `${strategy}: ${detail}`));
  return titled(
    title,
    html`<p>${summary}</p>
      <p class="note">${settings && `Each round: ${settings}.`}</p>
      !${list(ratios, 'ratios')}
      <div class="grid">!${timelines}</div>
      <div class="grid">!${soldChart(results)} !${throughputChart(results)} !${latencyChart(results)}</div>
      !${drawTable(resultsTable(results, { detail: true }), 'results', title)} !${list(notes, 'note')}
      !${
        evidence.length > 0
          ? html`<details>
              <summary>Examples of what the checkers found</summary>
              !${list(evidence, 'note')}
            </details>`
          : ''
      }`,
  );
}

function strategies({ kind, strategies }: Report): string {
  if (kind === 'probe') return '';
  return titled(
    'The strategies',
    definitions(
      strategies.map(({ name, summary, safeUnder }) => [
        name,
        `${summary.replace(/\.$/, '')}. Promises to hold under: ${safeUnder.join(', ') || 'nothing'}.`,
      ]),
    ),
  );
}
