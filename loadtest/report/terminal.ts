import { styleText } from 'node:util';
import CliTable from 'cli-table3';
import type { Report } from '../results.js';
import { legendFor } from './outcome.js';
import { sectionsOf } from './sections.js';
import { type Cell, cellText, matrixTable, requirementsTable, resultsTable, type Table } from './tables.js';

const colours = { held: 'green', finding: 'yellow', broken: 'red', unjudged: 'magenta' } as const;
/** More columns than this would wrap on a terminal, so the matrix continues below. */
const matrixColumns = 4;

/** The matrix and the verdict come last, where they stay on the screen. */
export function renderTerminal(report: Report): string {
  const matrix = matrixTable(report);
  const requirements = requirementsTable(report);
  const { status, summary, problems } = report.verdict;
  const blocks = [
    ...sectionsOf(report).map(({ title, summary, settings, results, ratios, notes }) => [
      `${paint('bold', title)}: ${plain(summary)}`,
      ...(settings ? [paint('dim', `Each round: ${settings}`)] : []),
      draw(resultsTable(results, { detail: false })),
      ...ratios.map((ratio) => paint('bold', ratio)),
      ...notes.map((note) => paint('dim', note)),
    ]),
    ...(requirements ? [[draw(requirements)]] : []),
    ...(matrix ? [[...splitColumns(matrix).map(draw), paint('dim', legendFor(matrix.rows.flat()).join('   '))]] : []),
    [paint(colours[status], summary), ...problems.map((problem) => `- ${plain(problem)}`)],
  ];
  return blocks.map((lines) => lines.join('\n')).join('\n\n');
}

/** A probed server or a user's strategy must not be able to send the terminal commands. */
const plain = (text: string): string => text.replace(/\p{Cc}/gu, ' ');

const paint = (style: Parameters<typeof styleText>[0], text: string): string =>
  styleText(style, plain(text), { stream: process.stdout });

const drawCell = (cell: Cell): string =>
  typeof cell === 'string' ? plain(cell) : paint(colours[cell.kind], cellText(cell));

function draw({ columns, rows }: Table): string {
  const table = new CliTable({
    head: columns.map(({ title }) => plain(title)),
    colAligns: columns.map(({ numeric }) => (numeric ? 'right' : 'left')),
    style: { head: [], border: [], compact: true },
  });
  table.push(...rows.map((row) => row.map(drawCell)));
  return table.toString();
}

function splitColumns({ columns, rows }: Table): Table[] {
  return Array.from({ length: Math.ceil((columns.length - 1) / matrixColumns) }, (_, part) => {
    const inPart = (_: unknown, index: number) => index === 0 || Math.floor((index - 1) / matrixColumns) === part;
    return { columns: columns.filter(inPart), rows: rows.map((row) => row.filter(inPart)) };
  });
}
