import { Counter, Gauge, Histogram, Registry } from 'prom-client';

const SECONDS = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5];

/** What a replica tells Prometheus. */
export class Metrics {
  readonly registry = new Registry();
  /** Purchases that have arrived and are not yet answered. */
  queueDepth = 0;
  /** Counted apart from the registry, whose labels cost a hash for each request. */
  readonly #unreported = new Map<string, number>();
  readonly #latency = this.#histogram('purchase_seconds', 'Time that a purchase spent in the replica.', SECONDS);
  readonly #lockWaits = this.#histogram('lock_wait_seconds', 'Time that a purchase waited for locks.', SECONDS);
  readonly #batchSizes = this.#histogram(
    'batch_size',
    'Requests for one sale that were settled together.',
    [1, 2, 4, 8, 16, 32, 64, 128, 256],
  );

  constructor() {
    const registers = [this.registry];
    const outcomes: Counter = new Counter({
      name: 'seckill_purchases_total',
      help: 'Requests to /kill that reached this replica, by outcome: won, or the code of the refusal.',
      labelNames: ['outcome'],
      registers,
      collect: () => {
        for (const [outcome, count] of this.#unreported) outcomes.inc({ outcome }, count);
        this.#unreported.clear();
      },
    });
    const depth: Gauge = new Gauge({
      name: 'seckill_queue_depth',
      help: 'Purchases that have arrived and are not yet answered.',
      registers,
      collect: () => depth.set(this.queueDepth),
    });
  }

  countOutcome(code: string): void {
    this.#unreported.set(code, (this.#unreported.get(code) ?? 0) + 1);
  }

  timePurchase(elapsedMs: number, lockWaitMs: number | undefined): void {
    this.#latency.observe(elapsedMs / 1000);
    if (lockWaitMs !== undefined) this.#lockWaits.observe(lockWaitMs / 1000);
  }

  countBatch(size: number): void {
    this.#batchSizes.observe(size);
  }

  #histogram(name: string, help: string, buckets: number[]): Histogram {
    return new Histogram({ name: `seckill_${name}`, help, buckets, registers: [this.registry] });
  }
}
