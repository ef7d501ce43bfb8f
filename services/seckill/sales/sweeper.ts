import { setTimeout as sleep } from 'node:timers/promises';
import type { OrderStore } from '../store/order-store.js';
import type { IndexEntry, SaleIndex } from '../store/sale-index.js';

const DISCOVER_MS = 500;
const RETRY_MS = 200;
/** Holds that fall due one after another are swept together. */
const MIN_PAUSE_MS = 50;
/** A failover may bring back holds that were swept, or another clock. */
const MAX_PAUSE_MS = 1000;
const INDEX_PAGE = 1000;

/** Expires holds. Every replica runs one, with no leader: the script decides by Redis time, and each hold expires once. */
export class Sweeper {
  #isStopped = false;
  readonly #watched = new Set<string>();

  constructor(
    private readonly index: SaleIndex,
    private readonly orders: OrderStore,
    private readonly logFault: (error: unknown) => void,
  ) {}

  async run(): Promise<void> {
    while (!this.#isStopped) {
      await this.#discover().catch(this.logFault);
      await sleep(DISCOVER_MS, undefined, { ref: false });
    }
  }

  stop(): void {
    this.#isStopped = true;
  }

  async #discover(): Promise<void> {
    let entries: IndexEntry[] = [];
    do {
      entries = await this.index.read('holding', entries.at(-1), INDEX_PAGE);
      for (const entry of entries) if (!this.#watched.has(entry.incarnation)) void this.#watch(entry);
    } while (entries.length === INDEX_PAGE);
  }

  async #watch({ id, incarnation }: IndexEntry): Promise<void> {
    this.#watched.add(incarnation);
    while (!this.#isStopped) {
      const idleMs = await this.orders.expire(id, incarnation).catch((error: unknown) => {
        this.logFault(error);
        return RETRY_MS;
      });
      if (idleMs === undefined) break;
      if (idleMs > 0) await sleep(Math.min(Math.max(idleMs, MIN_PAUSE_MS), MAX_PAUSE_MS), undefined, { ref: false });
    }
    this.#watched.delete(incarnation);
  }
}
