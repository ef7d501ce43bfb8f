import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError, fault, refusal } from '../errors.js';
import { GroupCommit } from '../group-commit.js';
import { limits } from '../limits.js';
import type { Database } from '../redis/database.js';
import type { Guards, Outcome, Purchase, Reading, Sale, Store } from '../strategy.js';
import { formatPosition, newOrder, type OrderRecord, type SaleRecord } from './records.js';
import { defineScript, loadScript, refusalFor, saleKey } from './script.js';

interface Settled {
  result: 'stale' | 'conflict' | 'settled';
  outcomes: (string | { replay: OrderRecord } | { limitedBy: number })[];
  now: number;
  stock: number;
  sold: number;
  lastEvent: number;
}

const settleScript = loadScript<(string | Error)[]>('settle', 'write');
// A fence that a failover forgot would let an earlier holder write.
const registerFence = defineScript<{ incarnation: string; fence: string }, { sale?: SaleRecord }>(
  'register-fence',
  'durable-read',
);

const SALES_PER_CALL = 64;

const UNKNOWN = refusal('outcome_unknown');
const CONFLICT: Outcome = { ...refusal('busy'), conflict: true };

/** The replica's copy of the sale is out of date. Nothing was bought, and the purchase starts again. */
export class StaleSale extends Error {}

/** The only way in which a strategy touches stock. */
export class StockStore implements Store {
  readonly #sharedCalls = new GroupCommit<[id: string, call: object], string | Error>(
    (calls) => settleScript(this.database, calls),
    SALES_PER_CALL,
  );

  constructor(
    private readonly database: Database,
    private readonly onBatch: (size: number) => void = () => {},
  ) {}

  async read(sale: Sale, { fence, segment }: Pick<Guards, 'fence' | 'segment'> = {}): Promise<Reading> {
    const { id, incarnation, variant } = sale;
    const record =
      fence === undefined
        ? await this.#get(saleKey(id))
        : (await registerFence(this.database, id, { incarnation, fence: String(fence) })).sale;
    if (record?.incarnation !== incarnation || record.revision !== sale.revision) throw new StaleSale();

    const counters = record.variants ? record.variants.find(({ name }) => name === variant) : record;
    const stock = (segment === undefined ? counters?.stock : record.segments?.[segment]) ?? 0;
    sale.trace?.('read', { stock });
    return { stock, version: record.lastEvent, segments: record.segments ?? [] };
  }

  async settle<Requests extends Purchase[]>(
    sale: Sale,
    requests: [...Requests],
    { seen, version, fence, segment, mayShareCall }: Guards = {},
  ): Promise<{ [Index in keyof Requests]: Outcome }> {
    // A buyer who has seen the sale sold out has no work to do.
    if (sale.trace && (seen ?? 1) > 0) {
      for (const request of requests) request.trace?.('working');
      if (sale.lab.workMs > 0) await sleep(sale.lab.workMs);
    }
    this.onBatch(requests.length);
    const call = {
      incarnation: sale.incarnation,
      revision: sale.revision,
      buyers: requests.map((request) => request.buyer),
      keys: requests.map((request) => request.key),
      quantities: requests.map((request) => request.quantity),
      variants: requests.map((request) => request.variant),
      deadlines: requests.map((request) => request.deadlineMs),
      seen,
      version,
      fence: fence?.toString(),
      segment,
    };
    // One call of Redis Cluster cannot span slots.
    const sharesCall =
      mayShareCall && requests.length * SALES_PER_CALL <= limits.batchSize && !this.database.topology.hasSlots;
    let reply: Settled;
    try {
      const json = sharesCall
        ? await this.#sharedCalls.add('', [sale.id, call])
        : (await settleScript(this.database, [[sale.id, call]]))[0]!;
      if (json instanceof Error) throw fault('unavailable', json);
      reply = JSON.parse(json) as Settled;
    } catch (error) {
      const boughtNothing = error instanceof ApiError && error.code === 'unavailable';
      if (!boughtNothing) for (const request of requests) request.binding ??= UNKNOWN;
      throw error;
    }
    if (reply.result === 'stale') throw new StaleSale();
    const outcomes = reply.result === 'conflict' ? requests.map(() => CONFLICT) : toOutcomes(sale, requests, reply);
    return outcomes as { [Index in keyof Requests]: Outcome };
  }

  async #get(key: string): Promise<SaleRecord | undefined> {
    const stored = await this.database.run('read', key, (client) => client.get(key));
    return stored ? (JSON.parse(stored) as SaleRecord) : undefined;
  }
}

/** New orders take the next numbers in turn, so the script names only the counters that it began with. */
function toOutcomes(sale: Sale, requests: Purchase[], settled: Settled): Outcome[] {
  let { stock, sold, lastEvent } = settled;
  const { incarnation } = sale;
  return settled.outcomes.map((outcome, index) => {
    const request = requests[index]!;
    if (outcome === 'ordered') {
      stock -= request.quantity;
      sold += request.quantity;
      request.trace?.('wrote', { stock });
      const order = newOrder(sale, ++lastEvent, settled.now, request);
      return (request.binding = { code: 'won', incarnation, order, stock, sold });
    }
    if (typeof outcome === 'string') return refusalFor(outcome);
    if ('replay' in outcome)
      return (request.binding = { code: 'won', incarnation, order: outcome.replay, stock, sold });
    return { ...refusalFor('limit_reached'), orderId: formatPosition(incarnation, outcome.limitedBy) };
  });
}
