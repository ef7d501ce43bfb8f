import { createHash, randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError } from '../errors.js';
import { shareReads } from '../group-commit.js';
import { limits } from '../limits.js';
import type { Database } from '../redis/database.js';
import type { SaleChanges, SaleReading, SaleRecord, SaleSettings } from './records.js';
import { SaleIndex, type IndexEntry } from './sale-index.js';
import { defineScript, expectDone } from './script.js';

const SALES_PER_STEP = 200;

export interface NewSale extends SaleSettings {
  /** Units by variant. A sale without variants has the one name ''. */
  stocks: [name: string, stock: number][];
  edgeCached: boolean;
  segmentCount?: number;
}

export interface Restock {
  quantity: number;
  variant: string;
  key: string;
}

type Changed = SaleReading & { edgeMs?: number };
type Timely<Call> = Call & { deadline: number };

const readSale = defineScript<object, SaleReading>('read-sale', 'read');
const createSale = defineScript<Timely<{ sale: Omit<SaleRecord, 'createdAt'>; stocks: number[] }>, Changed>(
  'create-sale',
  'write',
);
const changeSale = defineScript<Timely<{ changes: SaleChanges }>, Changed>('change-sale', 'write');
const restockSale = defineScript<Timely<Restock & { maxStock: number }>, Changed>('restock', 'write');
const deleteSale = defineScript<Timely<{ force: boolean }>, Changed>('delete-sale', 'write');

/** The operator's side of a sale. A change resolves only once nginx can no longer serve a `sold_out` from before it. */
export class SaleStore {
  readonly index: SaleIndex;

  readonly find = shareReads(async (id): Promise<SaleReading | undefined> => {
    const reply = await readSale(this.database, id, {});
    return reply.result === 'done' ? reply : undefined;
  });

  constructor(private readonly database: Database) {
    this.index = new SaleIndex(database);
  }

  async read(id: string): Promise<SaleReading> {
    const reading = await this.find(id);
    if (!reading) throw new ApiError('unknown_sale');
    return reading;
  }

  /** Up to `count` sales with ids after `afterId`, in order. */
  async list(which: 'all' | 'open', afterId: string | undefined, count: number): Promise<[string, SaleReading][]> {
    const sales: [string, SaleReading][] = [];
    let after: IndexEntry | undefined = afterId ? { id: afterId, incarnation: '~' } : undefined;
    while (sales.length < count) {
      const entries = await this.index.read(which, after, Math.min(count - sales.length, SALES_PER_STEP));
      if (entries.length === 0) break;
      const readings = await Promise.all(entries.map(({ id }) => this.find(id)));
      entries.forEach(({ id, incarnation }, at) => {
        if (readings[at]?.sale.incarnation === incarnation) sales.push([id, readings[at]]);
      });
      after = entries.at(-1);
    }
    return sales;
  }

  async create(id: string, wanted: NewSale, deadline: number): Promise<SaleReading & { isNew: boolean }> {
    const sale = emptySale(wanted);
    await this.index.add(id, sale);
    const stocks = wanted.stocks.map(([, stock]) => stock);
    const reply = await createSale(this.database, id, { deadline, sale, stocks });
    const isNew = reply.result === 'created';
    if (!isNew) await this.index.remove(id, sale);
    if (!isNew && reply.result !== 'unchanged') expectDone(reply);
    return { ...(await outlastEdge(reply)), isNew };
  }

  async change(id: string, changes: SaleChanges, deadline: number): Promise<SaleReading> {
    return outlastEdge(expectDone(await changeSale(this.database, id, { deadline, changes })));
  }

  async restock(id: string, restock: Restock, deadline: number): Promise<SaleReading> {
    return outlastEdge(
      expectDone(await restockSale(this.database, id, { ...restock, deadline, maxStock: limits.stock })),
    );
  }

  async delete(id: string, force: boolean, deadline: number): Promise<void> {
    // The retry of a deletion finds no sale, and waits for the edge all the same.
    const { sale } = expectDone(await outlastEdge(await deleteSale(this.database, id, { deadline, force })));
    await this.index.remove(id, sale);
  }
}

async function outlastEdge<Reply extends Changed>(reply: Reply): Promise<Reply> {
  if (reply.edgeMs) await sleep(reply.edgeMs);
  return reply;
}

function emptySale({ stocks, edgeCached, segmentCount, ...settings }: NewSale): Omit<SaleRecord, 'createdAt'> {
  const { strategy, open, limitPerBuyer, startsAt, endsAt, holdSeconds, lab } = settings;
  const labValues = lab && [lab.workMs, lab.leaseMs, lab.retryMs, lab.segments];
  const sortedStocks = stocks.toSorted(([a], [b]) => (a < b ? -1 : 1));
  const identity = [sortedStocks, strategy, open, limitPerBuyer, startsAt, endsAt, holdSeconds, labValues];
  const nothing = { stock: 0, sold: 0, total: 0 };
  return {
    ...settings,
    ...nothing,
    incarnation: randomBytes(6).toString('hex'),
    fingerprint: createHash('sha256').update(JSON.stringify(identity)).digest('hex').slice(0, 16),
    edgeCached,
    paused: false,
    held: 0,
    lastOrder: 0,
    lastEvent: 0,
    revision: 0,
    variants: stocks[0]![0] === '' ? undefined : stocks.map(([name]) => ({ name, ...nothing })),
    segments: segmentCount ? Array<number>(segmentCount).fill(0) : undefined,
  };
}
