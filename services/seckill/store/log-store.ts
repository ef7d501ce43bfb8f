import { ApiError } from '../errors.js';
import type { Database } from '../redis/database.js';
import {
  newOrder,
  type EventRecord,
  type OrderRecord,
  type OrderState,
  type Position,
  type SaleRecord,
} from './records.js';
import { defineScript, expectDone } from './script.js';

/** What one script call reads, so that a large page never blocks Redis for long. */
const LINES_PER_STEP = 1000;
const BUYER_ORDERS_PER_STEP = 100;

interface LogCall {
  after: number;
  count: number;
  withStates?: boolean;
}

interface LogReply {
  sale: SaleRecord;
  entries?: [first: number, at: number, lines: string][];
  states?: (string | false)[];
}

export interface LogEntry {
  number: number;
  at: number;
  event: EventRecord;
}

/** `after` is where the next page starts; `sale` is as the last step read it. */
export interface Page<Item> {
  sale: SaleRecord;
  items: Item[];
  after: number;
  hasMore: boolean;
}

const readLog = defineScript<LogCall, LogReply>('read-log', 'read');
// A follower copies events for good, so it must never see one that a failover could take back.
const readDurableLog = defineScript<LogCall, LogReply>('read-log', 'durable-read');
const readBuyerOrders = defineScript<
  LogCall & { buyer: string },
  { sale: SaleRecord; orders?: OrderRecord[]; placed: number }
>('read-buyer-orders', 'read');

/** Reads a sale's log, as events or as orders. */
export class LogStore {
  constructor(private readonly database: Database) {}

  events(id: string, cursor: Position | undefined, limit: number): Promise<Page<LogEntry>> {
    return fillPage(cursor, limit, async (after, wanted) => {
      const call = { after, count: Math.min(wanted, LINES_PER_STEP) };
      const reply = expectDone(await readDurableLog(this.database, id, call));
      const end = endOf(reply, call);
      return { sale: reply.sale, items: unpack(reply, call), after: end, hasMore: end < reply.sale.lastEvent };
    });
  }

  orders(id: string, cursor: Position | undefined, limit: number): Promise<Page<OrderRecord>> {
    let lines = 0;
    return fillPage(cursor, limit, async (after, wanted) => {
      // Steps grow, so that a short page crosses a long run of other events quickly.
      lines = Math.min(Math.max(wanted + 1, lines * 2), LINES_PER_STEP);
      const call = { after, count: lines, withStates: true };
      const reply = expectDone(await readLog(this.database, id, call));
      const items: OrderRecord[] = [];
      let end = endOf(reply, call);
      for (const { number, event } of unpack(reply, call)) {
        if (event.type !== 'ordered') continue;
        if (items.length === wanted) {
          end = number - 1;
          break;
        }
        const state = reply.states?.[number - after - 1];
        items.push(state ? { ...event, expiresAt: undefined, ...(JSON.parse(state) as OrderState) } : event);
      }
      return { sale: reply.sale, items, after: end, hasMore: end < reply.sale.lastOrder };
    });
  }

  /** Here a cursor counts the buyer's own orders. */
  ordersOf(id: string, buyer: string, cursor: Position | undefined, limit: number): Promise<Page<OrderRecord>> {
    return fillPage(cursor, limit, async (after, wanted) => {
      const call = { buyer, after, count: Math.min(wanted, BUYER_ORDERS_PER_STEP) };
      const { sale, orders = [], placed } = expectDone(await readBuyerOrders(this.database, id, call));
      return { sale, items: orders, after: after + orders.length, hasMore: after + orders.length < placed };
    });
  }
}

async function fillPage<Item>(
  cursor: Position | undefined,
  limit: number,
  step: (after: number, wanted: number) => Promise<Page<Item>>,
): Promise<Page<Item>> {
  const items: Item[] = [];
  let incarnation = cursor?.incarnation;
  let after = cursor?.number ?? 0;
  for (;;) {
    const page = await step(after, limit - items.length);
    incarnation ??= page.sale.incarnation;
    if (page.sale.incarnation !== incarnation) throw new ApiError('stale_cursor');
    items.push(...page.items);
    after = page.after;
    if (!page.hasMore || items.length === limit) return { ...page, items };
  }
}

/** Goes by the numbers that were asked for, so that a damaged log with lines missing is still crossed. */
function endOf({ sale }: LogReply, { after, count }: LogCall): number {
  return Math.max(after, Math.min(after + count, sale.lastEvent));
}

/** The lines that were asked for: the entries at both ends may hold others too. */
function unpack({ sale, entries = [] }: LogReply, { after, count }: LogCall): LogEntry[] {
  const unpacked: LogEntry[] = [];
  for (const [first, at, lines] of entries) {
    lines.split('\n').forEach((line, offset) => {
      const number = first + offset;
      if (number > after && number <= after + count)
        unpacked.push({ number, at, event: parseLine(sale, number, at, line) });
    });
  }
  return unpacked;
}

function parseLine(sale: SaleRecord, number: number, at: number, line: string): EventRecord {
  if (line.startsWith('{')) return JSON.parse(line) as EventRecord;
  const [quantity, variant, buyer] = line.split('\t') as [string, string, string];
  return { type: 'ordered', ...newOrder(sale, number, at, { quantity: Number(quantity), variant, buyer }) };
}
