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
  #listed = new Set<string>();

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
    const entries: IndexEntry[] = [];
    for (let isFull = true; isFull;) {
      const page = await this.index.read('holding', entries.at(-1), INDEX_PAGE);
      entries.push(...page);
      isFull = page.length === INDEX_PAGE;
    }
    this.#listed = new Set(entries.map(({ incarnation }) => incarnation));
    for (const entry of entries) if (!this.#watched.has(entry.incarnation)) void this.#watch(entry);
  }

  async #watch({ id, incarnation }: IndexEntry): Promise<void> {
    this.#watched.add(incarnation);
    let foundAt = performance.now();
    while (!this.#isStopped && this.#listed.has(incarnation)) {
      const idleMs = await this.orders.expire(id, incarnation).catch((error: unknown) => {
        this.logFault(error);
        return RETRY_MS;
      });
      if (idleMs !== undefined) foundAt = performance.now();
      if (idleMs === 0) continue;
      // An entry with no sale is about to get one, or was left by a failure and is looked at ever less often.
      const pauseMs = idleMs === undefined ? (performance.now() - foundAt) / 10 : Math.min(idleMs, MAX_PAUSE_MS);
      await sleep(Math.max(pauseMs, MIN_PAUSE_MS), undefined, { ref: false });
    }
    this.#watched.delete(incarnation);
  }
}
