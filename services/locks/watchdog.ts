import { performance } from 'node:perf_hooks';
import type { Lease } from './lease.js';

const MAX_RETRY_MS = 1000;

/**
 * When a lease is surely still running, by this process's clock: counted from before the request left, less 1% for
 * clocks that run at different rates and 2 ms for timers that fire late.
 */
export const safeUntilMs = (askedAtMs: number, leaseMs: number): number => askedAtMs + leaseMs * 0.99 - 2;

/** The one timer of a lease. It renews the lease for those who want that, and notices its end for all. */
export class Watchdog {
  /** Why the last renewal failed, if it did. */
  failure: unknown;

  readonly #lease: Lease;
  readonly #watchdogMs: number;
  #timer: NodeJS.Timeout | undefined;
  #dueAtMs = Infinity;
  /** Infinity while a renewal is under way. */
  #renewNotBeforeMs = 0;

  constructor(lease: Lease, watchdogMs: number) {
    this.#lease = lease;
    this.#watchdogMs = watchdogMs;
  }

  /** Only ever brings the timer forward. One that fires early sets itself again. */
  schedule(): void {
    const dueAtMs = Math.min(this.#renewAtMs, this.#lease.untilMs);
    if (dueAtMs >= this.#dueAtMs) return;
    clearTimeout(this.#timer);
    this.#dueAtMs = dueAtMs;
    this.#timer = setTimeout(() => this.#tick(), Math.max(1, Math.floor(dueAtMs - performance.now()))).unref();
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#dueAtMs = -Infinity;
  }

  get #renewAtMs(): number {
    if (!this.#lease.isWatched) return Infinity;
    return Math.max(this.#lease.untilMs - (this.#watchdogMs * 2) / 3, this.#renewNotBeforeMs);
  }

  #tick(): void {
    this.#dueAtMs = Infinity;
    if (this.#lease.loss) return;
    if (performance.now() >= this.#renewAtMs) void this.#renew();
    this.schedule();
  }

  async #renew(): Promise<void> {
    this.#renewNotBeforeMs = Infinity;
    try {
      await this.#lease.extend(this.#watchdogMs);
      this.failure = undefined;
      this.#renewNotBeforeMs = 0;
    } catch (error) {
      this.failure = error;
      this.#renewNotBeforeMs = performance.now() + Math.min(this.#watchdogMs / 10, MAX_RETRY_MS);
    }
    this.schedule();
  }
}
