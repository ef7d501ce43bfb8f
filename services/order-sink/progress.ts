import type { Logger } from 'pino';
import { Counter, Gauge, Registry } from 'prom-client';
import type { FeedPage } from './feed.js';

const LOG_EVERY_MS = 5000;

interface Lag {
  events: number;
  /** When the oldest event that is not yet copied happened, by Redis's clock. */
  sinceMs?: number;
  checkedAtMs: number;
}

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
    this.gauge('lag_events', 'Events seen in the feeds and not yet in PostgreSQL.', () => this.lag().lagEvents);
    this.gauge('lag_seconds', 'The age of the oldest of those events.', () => this.lag().lagSeconds);
    this.gauge('unchecked_seconds', 'The longest that a feed has gone unread.', () => this.lag().uncheckedSeconds);
    this.gauge('sales', 'Sales that are followed.', () => this.lags.size);
    setInterval(() => this.logLag(), LOG_EVERY_MS).unref();
  }

  follow(sales: string[]): void {
    this.listedAtMs = Date.now();
    const followed = new Set(sales);
    for (const sale of this.lags.keys()) if (!followed.has(sale)) this.lags.delete(sale);
    for (const sale of sales) if (!this.lags.has(sale)) this.read(sale, 0);
  }

  read(sale: string, events: number, oldestAt?: string): void {
    this.lags.set(sale, {
      events,
      sinceMs: events && oldestAt ? Date.parse(oldestAt) : undefined,
      checkedAtMs: Date.now(),
    });
  }

  copied(sale: string, { events, behind }: FeedPage): void {
    this.events.inc(events.length);
    this.copiedSinceLog += events.length;
    this.read(sale, behind, events.at(-1)?.at);
  }

  deleted(sale: string): void {
    const uncopied = this.lags.get(sale)?.events;
    if (uncopied) this.log.error({ sale, uncopied }, 'a sale was deleted before all of its events were copied');
    else this.log.info({ sale }, 'a sale was deleted; its orders stay');
    this.lags.delete(sale);
  }

  rewound(sale: string, orphaned: number): void {
    this.orphans.inc(orphaned);
    this.log.error({ sale, orphaned }, 'Redis lost events that had been copied; see the table orphaned_orders');
  }

  failed(reason: string, sale?: string): void {
    this.failures.inc();
    this.log.warn({ sale, reason, ...this.lag() }, 'copying failed, and will be tried again');
  }

  /** `uncheckedSeconds` grows while the sink cannot read, when the other two would go on saying that all is well. */
  private lag(): { lagEvents: number; lagSeconds: number; uncheckedSeconds: number } {
    const now = Date.now();
    let [lagEvents, sinceMs, checkedAtMs] = [0, now, this.listedAtMs];
    for (const lag of this.lags.values()) {
      lagEvents += lag.events;
      sinceMs = Math.min(sinceMs, lag.sinceMs ?? now);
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
