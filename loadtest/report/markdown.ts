import { markdownTable } from 'markdown-table';
import type { Report } from '../results.js';
import { legendFor } from './outcome.js';
import { racesOf } from './races.js';
import { sectionsOf } from './sections.js';
import { cellText, matrixTable, requirementsTable, resultsTable, runFacts, type Table } from './tables.js';

/** GitHub-flavoured, for a job summary or a pull request. */
export function renderMarkdown(report: Report): string {
  const matrix = matrixTable(report);
  const requirements = requirementsTable(report);
  const races = racesOf(report);
  const blocks = [
    `# seckill ${report.kind}`,
    `**${text(report.verdict.summary)}**`,
    list(report.verdict.problems),
    ...(matrix ? [draw(matrix), list(legendFor(matrix.rows.flat()))] : []),
    ...(requirements ? ['## Requirements', draw(requirements)] : []),
    ...sectionsOf(report).flatMap(({ title, summary, settings, results, ratios, notes }) => [
      `## ${text(title)}`,
      text(summary),
      settings && `Each round: ${text(settings)}.`,
      draw(resultsTable(results, { detail: true })),
      ...ratios.map((ratio) => `**${text(ratio)}**`),
      list(notes),
    ]),
    races.length > 0 ? '## The races' : '',
    ...races.flatMap(({ strategy, where, story, steps }) => [
      `### ${text(strategy)}: ${text(where)}`,
      text(story),
      draw(steps),
    ]),
    '## The run',
    list(runFacts(report).map(([name, value]) => `${name}: ${value}`)),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

/** Names and URLs come from users, and stay text: no markup, no new table cell, no new line. */
const text = (raw: string): string => raw.replace(/\p{Cc}/gu, ' ').replace(/[\\`*_~[\]<>|&#$]/g, '\\$&');

const list = (items: string[]): string => items.map((item) => `- ${text(item)}`).join('\n');

const draw = ({ columns, rows }: Table): string =>
  markdownTable([columns.map(({ title }) => text(title)), ...rows.map((row) => row.map(cellText).map(text))], {
    align: columns.map(({ numeric }) => (numeric ? 'r' : 'l')),
  });
