import { html } from 'ghtml';
import { marks } from '../outcome.js';
import type { Cell, Table } from '../tables.js';

/** A table too wide for the screen scrolls in its own box, which the keyboard can reach. */
export function drawTable({ columns, rows }: Table, className: string, label: string): string {
  const align = (index: number) => (columns[index]?.numeric ? 'number' : '');
  const drawCell = (cell: Cell, index: number) => {
    if (typeof cell !== 'string') {
      return html`<td class="outcome ${cell.kind}"><b>${marks[cell.kind]} </b>${cell.words}</td>`;
    }
    return index === 0
      ? html`<th scope="row" class="${align(index)}">${cell}</th>`
      : html`<td class="${align(index)}">${cell}</td>`;
  };
  return html`<div class="scroll" role="region" tabindex="0" aria-label="${label}">
    <table class="${className}">
      <thead>
        <tr>
          !${columns.map(({ title }, index) => html`<th scope="col" class="${align(index)}">${title}</th>`)}
        </tr>
      </thead>
      <tbody>
        !${rows.map((row) => `<tr>${row.map(drawCell).join('')}</tr>`)}
      </tbody>
    </table>
  </div>`;
}
