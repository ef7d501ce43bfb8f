import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { CONNECTIONS } from './database.js';
import {
  codeOf,
  eventsBefore,
  nameOf,
  numberOf,
  type Feed,
  type FeedRead,
  type ListedSale,
  type SaleKey,
} from './feed.js';
import type { Progress } from './progress.js';
import type { Cursor, OrderTable } from './order-table.js';
import { POLL_MS, RETRY_MS, Schedule, type Visit } from './schedule.js';

/** A sale with a backlog gives way to the others after this long. */
const TURN_MS = 1000;
const LONGEST_PAUSE_MS = 1000;
const STALLED_MS = 3000;

/** Keeps nothing that matters in memory: every turn starts from the cursors in PostgreSQL. */
export class Sink {
  private readonly schedule = new Schedule();
  private readonly limit = pLimit(CONNECTIONS);
  /** Keeps the lag true while a turn waits for a PostgreSQL that hangs. A listing that fails is the next turn's to report. */
  private readonly stalled = setTimeout(() => void this.list().catch(() => {}), STALLED_MS).unref();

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
    const { sales, followed } = await this.list();
    const listingMs = performance.now() - startedAt;
    const stored = await this.cursorsOf(sales, followed);
    this.progress.stored(stored);
    const cursors = stored.filter((cursor) => !cursor.deleted && sales.has(nameOf(cursor)));
    const live = new Set(cursors.map(nameOf));
    for (const sale of followed) if (!live.has(nameOf(sale))) this.progress.deleted(sale);
    const stateOf = (cursor: Cursor) => ({
      isCopied: eventsBefore(cursor) === numberOf(sales.get(nameOf(cursor))!.lastEventId),
    });
    const picked = this.schedule.pick(new Map(cursors.map((cursor) => [nameOf(cursor), stateOf(cursor)])));
    await this.limit.map(
      cursors.filter((cursor) => picked.has(nameOf(cursor))),
      async (cursor) => {
        const visit = await this.copy(cursor).catch((error: Error) => this.failed(error, cursor.id));
        this.schedule.record(nameOf(cursor), visit);
      },
    );
    // A long list of sales is asked for less often.
    return this.schedule.isBehind ? 0 : Math.min(Math.max(POLL_MS, 4 * listingMs), LONGEST_PAUSE_MS);
  }

  private async list(): Promise<{ sales: Map<string, ListedSale>; followed: SaleKey[] }> {
    this.stalled.refresh();
    const sales = await this.feed.sales();
    return { sales: new Map(sales.map((sale) => [nameOf(sale), sale])), followed: this.progress.listed(sales) };
  }

  /** Brings PostgreSQL's idea of which sales exist up to date, and gives the cursors of those that are followed. */
  private async cursorsOf(sales: Map<string, SaleKey>, followed: SaleKey[]): Promise<Cursor[]> {
    let cursors = await this.table.cursors(followed);
    const known = new Set(cursors.map(nameOf));
    const added = [...sales.values()].filter((sale) => !known.has(nameOf(sale)));
    const inDoubt = cursors.filter((cursor) => cursor.deleted === sales.has(nameOf(cursor)));
    if (added.length > 0 || inDoubt.length > 0) {
      // The list may be older than what another sink wrote, so each such sale is asked for by itself.
      await this.limit.map(inDoubt, async (cursor) => {
        await this.table.markDeleted(cursor, !(await this.feed.exists(cursor)));
      });
      await this.table.add(added);
      cursors = await this.table.cursors(followed);
    }
    return cursors;
  }

  private async copy(cursor: Cursor): Promise<Visit> {
    const turnEndsAt = performance.now() + TURN_MS;
    let page = await this.feed.read(cursor, cursor);
    for (;;) {
      if (page === 'gone') return 'quiet';
      if (page === 'rewound') return this.rebuild(cursor);
      this.progress.read(cursor, page);
      if (page.events.length === 0) return 'quiet';
      const goesOn: boolean = page.behind > 0 && performance.now() < turnEndsAt;
      // The next page is on its way while this one is written.
      const next: Promise<FeedRead> | undefined = goesOn ? this.feed.read(cursor, page.place) : undefined;
      next?.catch(() => {});
      // A sink that lost to another stands back, rather than race it for every page.
      if (!(await this.table.commit(cursor, page))) return 'quiet';
      this.progress.copied(cursor, page);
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
