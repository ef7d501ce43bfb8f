import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { stringify } from 'csv-stringify/sync';
import { type Operator, salePath } from './operator.js';
import { type Output, tableOf } from './print.js';

const columns = ['orderId', 'buyer', 'quantity', 'variant', 'status', 'createdAt', 'expiresAt', 'reference'] as const;
const TABLE_ROWS = 100;

type Order = Record<(typeof columns)[number], unknown>;
type Pages = AsyncIterable<Order[]>;

interface OrdersFlags extends Output {
  csv?: true;
  buyer?: string;
  limit?: number;
}

/** Writes each page as it comes and no faster than it is read, so memory stays flat however many orders there are. */
export async function orders(operator: Operator, { csv, json, buyer, limit }: OrdersFlags, id: string): Promise<void> {
  const isGlance = !csv && !json && limit === undefined;
  const pages = operator.pages<Order>(salePath(id, '/orders'), 'orders', {
    buyer,
    limit: isGlance ? TABLE_ROWS + 1 : limit,
  });
  const text = csv ? asCsv(pages) : json ? asJson(pages) : asTables(pages, isGlance);
  try {
    await pipeline(Readable.from(text, { highWaterMark: 1 }), process.stdout, { end: false });
  } catch (error) {
    // `| head` has seen enough.
    if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw error;
  }
}

/** Some locales start a cell at each semicolon, whatever the quotes. */
function withoutInnerFormulas(order: Order): Order {
  for (const column of ['buyer', 'reference'] as const) {
    const text = order[column];
    if (typeof text === 'string') order[column] = text.replace(/;(?=[\s"]*[=+\-@＝＋－＠])/g, ";'");
  }
  return order;
}

async function* asCsv(pages: Pages): AsyncGenerator<string> {
  let isFirst = true;
  for await (const page of pages) {
    // Without the byte-order mark Excel misreads other scripts.
    const options = { header: isFirst, bom: isFirst, escape_formulas: true, quoted_match: /[;\t\r]/ };
    yield stringify(page.map(withoutInnerFormulas), { columns, ...options });
    isFirst = false;
  }
}

async function* asJson(pages: Pages): AsyncGenerator<string> {
  let opening = '[';
  for await (const page of pages) {
    if (page.length === 0) continue;
    yield `${opening}\n${page.map((order) => JSON.stringify(order)).join(',\n')}`;
    opening = ',';
  }
  yield opening === '[' ? '[]\n' : '\n]\n';
}

async function* asTables(pages: Pages, isGlance: boolean): AsyncGenerator<string> {
  let seen = 0;
  for await (const page of pages) {
    if (page.length > 0) yield `${tableOf(isGlance ? page.slice(0, TABLE_ROWS) : page, columns)}\n`;
    seen += page.length;
  }
  if (seen === 0) yield 'There is no order.\n';
  if (isGlance && seen > TABLE_ROWS)
    yield `These are the first ${TABLE_ROWS}. See more with --limit, --csv or --json.\n`;
}
