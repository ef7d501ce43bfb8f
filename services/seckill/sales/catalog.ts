import { LRUCache } from 'lru-cache';
import type { Lab } from '../store/records.js';
import type { SaleStore } from '../store/sale-store.js';
import type { Sale, Strategy } from '../strategy.js';
import { Admission } from './admission.js';
import type { StrategySet } from './strategy-set.js';

export const defaultLab: Lab = { workMs: 0, leaseMs: 3000, retryMs: 10, segments: 16 };

export interface Listing {
  sale: Sale;
  open: boolean;
  isTraced: boolean;
  edgeCached: boolean;
  strategy: Strategy;
  admission: Admission;
}

/**
 * What a replica remembers of a sale: only what cannot change while that incarnation exists. Every script call names the
 * incarnation, so an outdated memory is found out before it has any effect.
 */
export class Catalog {
  readonly #listings = new LRUCache<string, Listing>({ max: 10_000 });

  constructor(
    private readonly sales: SaleStore,
    private readonly strategies: StrategySet,
  ) {}

  recall(id: string): Listing | undefined {
    return this.#listings.get(id);
  }

  async load(id: string): Promise<Listing | undefined> {
    const reading = await this.sales.find(id);
    if (!reading) {
      this.#listings.delete(id);
      return undefined;
    }
    const { incarnation, revision, holdSeconds, lab, open, edgeCached } = reading.sale;
    const strategy = await this.strategies.start(reading.sale.strategy);
    const known = this.#listings.get(id);
    const listing = {
      sale: {
        id,
        incarnation,
        key: `${id}:${incarnation}`,
        revision,
        holdSeconds,
        lab: lab ?? defaultLab,
        variant: '',
      },
      open,
      isTraced: lab !== undefined,
      edgeCached,
      strategy,
      admission: known?.sale.incarnation === incarnation ? known.admission : new Admission(),
    };
    this.#listings.set(id, listing);
    return listing;
  }
}
