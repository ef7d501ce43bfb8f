import { performance } from 'node:perf_hooks';
import type { Bagged } from './bag.js';
import { LockLostError } from './errors.js';
import type { Line } from './line.js';
import type { Granted, LockStore, Side } from './lock-store.js';
import type { Session } from './session.js';

const MAX_RENEW_RETRY_MS = 1000;

/**
 * When a lease is surely still running, by this process's clock: counted from before the request left, less 1% for
 * clocks that run at different rates and 2 ms for timers that fire late.
 */
export const safeUntilMs = (askedAtMs: number, leaseMs: number): number => askedAtMs + leaseMs * 0.99 - 2;

export interface Grant extends Granted {
  ticket: string;
  permits: number;
  untilMs: number;
  /** Whether it came by `acquireIdle`. */
  wasIdle: boolean;
}

/** One who relies on a lease: a handle, or the loader of a cached value. */
export interface Tenant {
  /** Whether it wants the watchdog, having no fixed lease. */
  readonly watched: boolean;
  onLost?(error: LockLostError): void;
}

/** A grant while it lasts. Renewal and loss happen here, for every kind of lock. */
export class Lease implements Bagged {
  bagIndex = -1;
  readonly ticket: string;
  readonly permits: number;
  readonly tenants = new Set<Tenant>();
  fence: number;
  /** How many hand-offs its reserved fences still allow. */
  spareFences: number;
  /** The line of local waiters that it may be handed to. */
  line: Line | undefined;

  readonly #session: Session;
  readonly #wasIdle: boolean;
  /** Its entry in `session.owned`. */
  #ownerKey: string | undefined;
  #untilMs: number;
  #loss: LockLostError | undefined;
  #ended = false;
  #timer: NodeJS.Timeout | undefined;
  #dueAtMs = Infinity;
  /** Infinity while a renewal is under way. */
  #renewNotBeforeMs = 0;
  #renewalFailure: unknown;

  constructor(
    session: Session,
    readonly store: LockStore,
    { ticket, permits, fence, spareFences, wasIdle, untilMs }: Grant,
  ) {
    this.#session = session;
    this.ticket = ticket;
    this.permits = permits;
    this.fence = fence;
    this.spareFences = spareFences;
    this.#wasIdle = wasIdle;
    this.#untilMs = untilMs;
    session.leases.add(this);
  }

  get side(): Side {
    return this.permits === 0 ? 'exclusive' : 'shared';
  }

  get leftMs(): number {
    return this.#untilMs - performance.now();
  }

  /** Reads the clock as well, since no timer fires while the event loop is blocked. */
  get loss(): LockLostError | undefined {
    if (!this.#ended && this.leftMs <= 0) this.lose('its lease ran out', this.#renewalFailure);
    return this.#loss;
  }

  isHeldAt(fence: number): boolean {
    return !this.loss && !this.#ended && this.fence === fence;
  }

  /** Lets `owner` find this lease and re-enter it. */
  ownBy(owner: string): void {
    if (this.#ended) return;
    this.#ownerKey = this.store.ownerKey(this.side, owner);
    this.#session.owned.set(this.#ownerKey, this);
  }

  enter(tenant: Tenant): void {
    this.tenants.add(tenant);
    this.#schedule();
  }

  /** The last tenant to leave passes the lease on or releases it. Rejects if it was lost. */
  async leave(tenant: Tenant): Promise<void> {
    const { loss } = this;
    this.tenants.delete(tenant);
    if (loss) {
      // Redis may count it a little longer than we dared to.
      if (this.tenants.size === 0) this.#cleanUp();
      throw loss;
    }
    if (this.tenants.size > 0) return;
    this.#disown();
    if (this.line?.handOff(this)) return;

    const released = this.#wasIdle ? this.store.releaseIdle(this.ticket) : this.store.release(this.ticket);
    this.end();
    try {
      if (await released) return;
    } catch (error) {
      this.#cleanUp();
      throw error;
    }
    this.#loss = new LockLostError(this.store.name, 'Redis no longer had it at its release');
    tenant.onLost?.(this.#loss);
    throw this.#loss;
  }

  async extend(leaseMs: number): Promise<void> {
    if (this.loss) throw this.loss;
    const askedAtMs = performance.now();
    if (await this.store.renew(this.ticket, leaseMs)) {
      this.#untilMs = Math.max(this.#untilMs, safeUntilMs(askedAtMs, leaseMs));
      this.#renewalFailure = undefined;
    } else {
      this.lose('Redis no longer has it');
    }
    if (this.#loss) throw this.#loss;
  }

  lose(reason: string, cause?: unknown): void {
    if (this.#ended) return;
    const loss = (this.#loss = new LockLostError(this.store.name, reason, cause ? { cause } : undefined));
    this.end();
    for (const tenant of this.tenants) tenant.onLost?.(loss);
  }

  /** Stops watching over the lease, without a word to Redis. */
  end(): void {
    this.#ended = true;
    clearTimeout(this.#timer);
    this.#disown();
    this.#session.leases.delete(this);
    this.line?.onEnded(this);
  }

  #disown(): void {
    if (this.#ownerKey !== undefined) this.#session.owned.delete(this.#ownerKey);
    this.#ownerKey = undefined;
  }

  #cleanUp(): void {
    this.#session.cleanUp(() => this.store.release(this.ticket), this.leftMs);
  }

  get #renewAtMs(): number {
    for (const { watched } of this.tenants) {
      if (watched) return Math.max(this.#untilMs - (this.#session.watchdogMs * 2) / 3, this.#renewNotBeforeMs);
    }
    return Infinity;
  }

  /** One timer serves both renewal and expiry. It may fire early, and then sets itself again. */
  #schedule(): void {
    const dueAtMs = Math.min(this.#renewAtMs, this.#untilMs);
    if (this.#ended || dueAtMs >= this.#dueAtMs) return;
    clearTimeout(this.#timer);
    this.#dueAtMs = dueAtMs;
    this.#timer = setTimeout(() => this.#tick(), Math.max(1, Math.floor(dueAtMs - performance.now()))).unref();
  }

  #tick(): void {
    this.#dueAtMs = Infinity;
    if (this.loss) return;
    if (performance.now() >= this.#renewAtMs) void this.#renew();
    this.#schedule();
  }

  async #renew(): Promise<void> {
    const { watchdogMs } = this.#session;
    this.#renewNotBeforeMs = Infinity;
    try {
      await this.extend(watchdogMs);
      this.#renewNotBeforeMs = 0;
    } catch (error) {
      this.#renewalFailure = error;
      this.#renewNotBeforeMs = performance.now() + Math.min(watchdogMs / 10, MAX_RENEW_RETRY_MS);
    }
    this.#schedule();
  }
}
