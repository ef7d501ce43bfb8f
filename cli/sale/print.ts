import Table from 'cli-table3';

const ROWS_PER_TABLE = 100;

export type Counters = Record<'stock' | 'sold' | 'held' | 'total', number>;

export interface Sale extends Counters {
  id: string;
  state: string;
  strategy: string;
  variants?: Record<string, Omit<Counters, 'held'>>;
}

export interface Output {
  json?: boolean;
}

/** Prints `value` for a script, or what `forPeople` makes of it. */
export function print({ json }: Output, value: unknown, forPeople: () => string): void {
  console.log(json ? JSON.stringify(value, null, 2) : forPeople());
}

/** A shop's reference or a buyer's name must not be able to command the terminal, or to reorder the line. */
function cell(value: unknown): string {
  if (value === undefined || value === null) return '';
  if (typeof value === 'number') return value.toLocaleString('en-US');
  return (typeof value === 'string' ? value : JSON.stringify(value)).replace(/[\p{Cc}\p{Bidi_Control}]/gu, '\ufffd');
}

function draw(head: string[], rows: unknown[][], colAligns: ('left' | 'right')[] = []): string {
  // The library's layout takes time in the square of the rows, so a long list is drawn in parts.
  const parts = Array.from({ length: Math.ceil(rows.length / ROWS_PER_TABLE) }, (_, part) => {
    const table = new Table({ head, colAligns, style: { head: [], border: [], compact: true } });
    table.push(...rows.slice(part * ROWS_PER_TABLE, (part + 1) * ROWS_PER_TABLE).map((row) => row.map(cell)));
    return table.toString();
  });
  return parts.join('\n');
}

/** A row for each item. A column that is empty throughout is left out. */
export function tableOf<Item>(items: Item[], columns: readonly (keyof Item & string)[]): string {
  const used = columns.filter((column) => items.some((item) => cell(item[column]) !== ''));
  return draw(
    used,
    items.map((item) => used.map((column) => item[column])),
    used.map((column) => (typeof items[0]?.[column] === 'number' ? 'right' : 'left')),
  );
}

export const salesTable = (sales: Sale[]): string =>
  tableOf(sales, ['id', 'state', 'strategy', 'stock', 'sold', 'held', 'total']);

/** A row for each field. */
const fieldsOf = (value: object): string =>
  draw(
    [],
    Object.entries(value).map(([name, field]: [string, unknown]) => [name, field ?? 'none']),
  );

export function describeSale({ variants, ...sale }: Sale): string {
  const rows = Object.entries(variants ?? {}).map(([variant, counters]) => ({ variant, ...counters }));
  return [fieldsOf(sale), tableOf(rows, ['variant', 'stock', 'sold', 'total'])].join('\n').trimEnd();
}
