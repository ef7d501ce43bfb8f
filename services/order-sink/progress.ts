import type { Logger } from 'pino';
import { Counter, Gauge, Registry } from 'prom-client';
import { eventsBefore, nameOf, numberOf, type FeedPage, type ListedSale, type Place, type SaleKey } from './feed.js';

const LOG_EVERY_MS = 5000;

interface Lag {
  sale: SaleKey;
  /** How many events its feed is known to have, and how many of them PostgreSQL has. */
  known: number;
  copied: number;
  /** When the oldest event that is not yet copied happened, or else when the sink learned of it. */
  sinceMs: number;
  checkedAtMs: number;
}

const uncopiedOf = ({ known, copied }: Lag): number => Math.max(0, known - copied);

/** Says how the sink is doing, in its log and as metrics. */
export class Progress {
  readonly registry = new Registry();
  private readonly lags = new Map<string, Lag>();
  private listedAtMs = Date.now();
  private copiedSinceLog = 0;
  private readonly events = this.counter('events_total', 'Events that this sink copied.');
  private readonly failures = this.counter('failures_total', 'Attempts that failed, and are tried again.');
  private readonly orphans = this.counter('orphaned_orders_total', 'Orders set aside because Redis lost them.');

  constructor(private readonly log: Logger) {
    this.gauge('lag_events', 'Events that are not yet in PostgreSQL.', () => this.lag().lagEvents);
    this.gauge('lag_seconds', 'The age of the oldest of those events.', () => this.lag().lagSeconds);
    this.gauge('unchecked_seconds', 'The longest that a feed has gone unread.', () => this.lag().uncheckedSeconds);
    this.gauge('sales', 'Sales that are followed.', () => this.lags.size);
    setInterval(() => this.logLag(), LOG_EVERY_MS).unref();
  }

  /** Needs no word from PostgreSQL, so the lag grows while that is down. Gives these sales, and any not yet forgotten. */
  listed(sales: ListedSale[]): SaleKey[] {
    this.listedAtMs = Date.now();
    for (const sale of sales) {
      const lag = this.lagOf(sale);
      if (uncopiedOf(lag) === 0) lag.sinceMs = this.listedAtMs;
      lag.known = numberOf(sale.lastEventId);
    }
    return [...this.lags.values()].map(({ sale }) => sale);
  }

  /** Takes PostgreSQL's word for how far each sale is copied, by this sink or another. */
  stored(cursors: (SaleKey & Place)[]): void {
    for (const cursor of cursors) {
      const lag = this.lags.get(nameOf(cursor));
      if (lag) lag.copied = eventsBefore(cursor);
    }
  }

  read(sale: SaleKey, { events, place, behind }: FeedPage): void {
    const lag = this.lagOf(sale);
    lag.known = eventsBefore(place) + behind;
    lag.checkedAtMs = Date.now();
    if (events[0]) lag.sinceMs = Date.parse(events[0].at);
  }

  copied(sale: SaleKey, { events, place }: FeedPage): void {
    this.events.inc(events.length);
    this.copiedSinceLog += events.length;
    Object.assign(this.lagOf(sale), { copied: eventsBefore(place), sinceMs: Date.parse(events.at(-1)!.at) });
  }

  deleted(key: SaleKey): void {
    const [sale, uncopied] = [key.id, uncopiedOf(this.lagOf(key))];
    if (uncopied > 0) this.log.error({ sale, uncopied }, 'a sale was deleted before all of its events were copied');
    else this.log.info({ sale }, 'a sale was deleted; its orders stay');
    this.lags.delete(nameOf(key));
  }

  rewound(sale: string, orphaned: number): void {
    this.orphans.inc(orphaned);
    this.log.error({ sale, orphaned }, 'Redis lost events that had been copied; see the table orphaned_orders');
  }

  failed(reason: string, sale?: string): void {
    this.failures.inc();
    this.log.warn({ sale, reason, ...this.lag() }, 'copying failed, and will be tried again');
  }

  private lagOf(sale: SaleKey): Lag {
    const name = nameOf(sale);
    const now = Date.now();
    if (!this.lags.has(name)) this.lags.set(name, { sale, known: 0, copied: 0, sinceMs: now, checkedAtMs: now });
    return this.lags.get(name)!;
  }

  /** `uncheckedSeconds` grows while the sink cannot reach the cluster, when the other two would go on saying that all is well. */
  private lag(): { lagEvents: number; lagSeconds: number; uncheckedSeconds: number } {
    const now = Date.now();
    let [lagEvents, sinceMs, checkedAtMs] = [0, now, this.listedAtMs];
    for (const lag of this.lags.values()) {
      lagEvents += uncopiedOf(lag);
      if (uncopiedOf(lag) > 0) sinceMs = Math.min(sinceMs, lag.sinceMs);
      checkedAtMs = Math.min(checkedAtMs, lag.checkedAtMs);
    }
    return { lagEvents, lagSeconds: (now - sinceMs) / 1000, uncheckedSeconds: (now - checkedAtMs) / 1000 };
  }

  private logLag(): void {
    const lag = this.lag();
    if (this.copiedSinceLog > 0 || lag.lagEvents > 0)
      this.log.info({ copied: this.copiedSinceLog, ...lag }, 'progress');
    this.copiedSinceLog = 0;
  }

  private counter(name: string, help: string): Counter {
    return new Counter({ name: `seckill_sink_${name}`, help, registers: [this.registry] });
  }

  private gauge(name: string, help: string, measure: () => number): void {
    const collect = () => gauge.set(measure());
    const gauge: Gauge = new Gauge({ name: `seckill_sink_${name}`, help, registers: [this.registry], collect });
  }
}
