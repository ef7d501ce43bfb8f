import { limits } from '../limits.js';
import type { LogStore } from '../store/log-store.js';
import type { Counters, EventRecord, OrderStatus, SaleRecord } from '../store/records.js';

interface Tally extends Counters {
  held: number;
}

export interface Audit {
  ok: boolean;
  problems: string[];
  orders: number;
  /** The counters as the sale keeps them, and as its orders and restocks add up. */
  recorded: Tally;
  recomputed: Tally;
}

const COUNTERS = ['stock', 'sold', 'total'] as const;
const isLive = (status?: OrderStatus): boolean => status === 'held' || status === 'confirmed';

/** Recomputes the counters from the log, up to the moment at which `sale` was read: selling may go on meanwhile. */
export async function audit(log: LogStore, id: string, sale: SaleRecord): Promise<Audit> {
  const ledger = new Ledger();
  let missing = sale.lastEvent;
  for (let after = 0; after < sale.lastEvent;) {
    const page = await log.events(id, { incarnation: sale.incarnation, number: after }, limits.pageSize);
    for (const { number, event } of page.items) {
      if (number > sale.lastEvent) break;
      ledger.apply(event);
      missing--;
    }
    if (!page.hasMore) break;
    after = page.after;
  }

  const { stock, sold, held, total } = sale;
  const recomputed = ledger.sum();
  const problems = [
    ...differences('', sale, recomputed),
    ...(sale.variants ?? []).flatMap((variant) => differences(`${variant.name}: `, variant, ledger.of(variant.name))),
  ];
  if (held !== recomputed.held) problems.push(`held is ${held}, but the orders give ${recomputed.held}`);
  if (missing > 0) problems.push(`events missing from the log: ${missing}`);
  return {
    ok: problems.length === 0,
    problems,
    orders: ledger.orders,
    recorded: { stock, sold, held, total },
    recomputed,
  };
}

function differences(label: string, recorded: Counters, recomputed: Counters): string[] {
  const problems = COUNTERS.filter((name) => recorded[name] !== recomputed[name]).map(
    (name) => `${label}${name} is ${recorded[name]}, but the orders give ${recomputed[name]}`,
  );
  return recomputed.stock < 0 ? [...problems, `${label}oversold by ${-recomputed.stock}`] : problems;
}

class Ledger {
  orders = 0;
  readonly #tallies = new Map<string, Tally>();

  of(variant: string): Tally {
    let tally = this.#tallies.get(variant);
    if (!tally) this.#tallies.set(variant, (tally = { stock: 0, sold: 0, held: 0, total: 0 }));
    return tally;
  }

  sum(): Tally {
    const add = (name: keyof Tally): number => [...this.#tallies.values()].reduce((sum, tally) => sum + tally[name], 0);
    return { stock: add('stock'), sold: add('sold'), held: add('held'), total: add('total') };
  }

  apply(event: EventRecord): void {
    switch (event.type) {
      case 'changed':
        return;
      case 'created':
        for (const { name, total } of event.variants ?? [{ name: '', total: event.quantity }])
          this.#supply(name, total);
        return;
      case 'restocked':
        return this.#supply(event.variant, event.quantity);
      case 'ordered':
        this.orders++;
        return this.#move(event, undefined);
      default:
        this.#move(event, event.was);
        if (event.restock === false) this.#supply(event.variant, -event.quantity);
    }
  }

  #supply(variant: string, units: number): void {
    const tally = this.of(variant);
    tally.stock += units;
    tally.total += units;
  }

  #move(
    { variant, quantity, status }: { variant: string; quantity: number; status: OrderStatus },
    was?: OrderStatus,
  ): void {
    const tally = this.of(variant);
    const sold = quantity * (Number(isLive(status)) - Number(isLive(was)));
    tally.sold += sold;
    tally.stock -= sold;
    tally.held += quantity * (Number(status === 'held') - Number(was === 'held'));
  }
}
