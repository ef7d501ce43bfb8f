import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { CONNECTIONS } from './database.js';
import { codeOf, type Feed, type FeedRead, type SaleKey } from './feed.js';
import type { Progress } from './progress.js';
import type { Cursor, OrderTable } from './order-table.js';

const POLL_MS = 200;
/** A quiet sale is asked ever less often, but at least this often, and at once when its counters move. */
const QUIET_POLL_MS = 3000;
/** A sale with a backlog gives way to the others after this long. */
const TURN_MS = 1000;
const RETRY_MS = 1000;

interface Watch {
  /** The sale as it was last listed. */
  listed: string;
  pauseMs: number;
  dueAt: number;
}

const nameOf = ({ id, incarnation }: SaleKey): string => `${id} ${incarnation}`;

/** Keeps nothing that matters in memory: every turn starts from the cursors in PostgreSQL. */
export class Sink {
  private readonly watches = new Map<string, Watch>();
  private readonly limit = pLimit(CONNECTIONS);

  constructor(
    private readonly feed: Feed,
    private readonly table: OrderTable,
    private readonly progress: Progress,
  ) {}

  /** Outlasts any failure but a refused token, which no wait would mend. */
  async run(): Promise<never> {
    for (;;) {
      const pauseMs = await this.turn().catch((error: Error) => {
        this.failed(error);
        return RETRY_MS;
      });
      await sleep(pauseMs);
    }
  }

  /** Gives the time to wait before the next. */
  private async turn(): Promise<number> {
    const startedAt = performance.now();
    const sales = new Map((await this.feed.sales()).map((sale) => [nameOf(sale), sale]));
    const cursors = await this.cursorsOf(sales);
    const listingMs = performance.now() - startedAt;
    for (const name of this.watches.keys()) if (!sales.has(name)) this.watches.delete(name);
    this.progress.follow(cursors.map(({ id }) => id));
    await this.limit.map(cursors, (cursor) => this.visit(cursor, JSON.stringify(sales.get(nameOf(cursor)))));
    const hasBacklog = [...this.watches.values()].some((watch) => watch.dueAt === 0);
    // However many sales there are, listing them takes at most a fifth of an idle sink's time.
    return hasBacklog ? 0 : Math.max(POLL_MS, 4 * listingMs);
  }

  /** Brings PostgreSQL's idea of which sales exist up to date, and gives the cursors of those that do. */
  private async cursorsOf(sales: Map<string, SaleKey>): Promise<Cursor[]> {
    const read = async () => (await this.table.cursors([...sales.values()])).filter((cursor) => !cursor.deleted);
    const known = new Map((await read()).map((cursor) => [nameOf(cursor), cursor]));
    const unsure = [...new Map([...known, ...sales])].filter(([name]) => known.has(name) !== sales.has(name));
    if (unsure.length === 0) return [...known.values()];
    // The list may be older than what another sink wrote, so each such sale is asked for by itself.
    await this.limit.map(unsure, async ([name, sale]) => {
      const exists = await this.feed.exists(sale);
      await this.table.markDeleted(sale, !exists);
      if (known.has(name) && !exists) this.progress.deleted(sale.id);
    });
    return (await read()).filter((cursor) => sales.has(nameOf(cursor)));
  }

  private async visit(cursor: Cursor, listed: string): Promise<void> {
    const last = this.watches.get(nameOf(cursor));
    if (last?.listed === listed && performance.now() < last.dueAt) return;
    const outcome = await this.copy(cursor).catch((error: Error) => this.failed(error, cursor.id));
    const quietMs = Math.min(2 * (last?.pauseMs || POLL_MS), QUIET_POLL_MS);
    const pauseMs = { backlog: 0, copied: POLL_MS, quiet: quietMs, failed: RETRY_MS }[outcome];
    this.watches.set(nameOf(cursor), { listed, pauseMs, dueAt: pauseMs && performance.now() + pauseMs });
  }

  private async copy(cursor: Cursor): Promise<'backlog' | 'copied' | 'quiet'> {
    const turnEndsAt = performance.now() + TURN_MS;
    let page = await this.feed.read(cursor, cursor);
    for (;;) {
      if (page === 'gone') return 'quiet';
      if (page === 'rewound') return this.rebuild(cursor);
      this.progress.read(cursor.id, page.events.length + page.behind, page.events[0]?.at);
      if (page.events.length === 0) return 'quiet';
      const goesOn: boolean = page.behind > 0 && performance.now() < turnEndsAt;
      // The next page is on its way while this one is written.
      const next: Promise<FeedRead> | undefined = goesOn ? this.feed.read(cursor, page.place) : undefined;
      next?.catch(() => {});
      // A sink that lost to another stands back, rather than race it for every page.
      if (!(await this.table.commit(cursor, page))) return 'quiet';
      this.progress.copied(cursor.id, page);
      if (!next) return page.behind > 0 ? 'backlog' : 'copied';
      cursor = { ...cursor, version: cursor.version + 1 };
      page = await next;
    }
  }

  private async rebuild(cursor: Cursor): Promise<'copied'> {
    const orphaned = await this.table.rebuild(cursor, async (place) => {
      const page = await this.feed.read(cursor, place);
      if (typeof page === 'string') throw new Error('the feed changed again while it was being read anew');
      return page;
    });
    this.progress.rewound(cursor.id, orphaned);
    return 'copied';
  }

  private failed(error: Error, sale?: string): 'failed' {
    if (codeOf(error) === 'unauthorized') throw error;
    this.progress.failed(error.message || String(codeOf(error)), sale);
    return 'failed';
  }
}
