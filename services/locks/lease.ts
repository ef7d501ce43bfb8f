import { performance } from 'node:perf_hooks';
import { Bag, type Bagged } from './bag.js';
import { LockLostError } from './errors.js';
import type { Line } from './line.js';
import type { Granted, LockStore, Side } from './lock-store.js';
import type { Session } from './session.js';
import { safeUntilMs, Watchdog } from './watchdog.js';

export interface Grant extends Partial<Granted> {
  ticket: string;
  permits?: number;
  untilMs: number;
  /** Whether it came by `acquireIdle`. */
  wasIdle?: boolean;
}

/** One who relies on a lease: a handle, or the loader of a cached value. */
export interface Tenant extends Bagged {
  /** Whether it wants the watchdog, having no fixed lease. */
  readonly watched: boolean;
  onLost?(error: LockLostError): void;
}

/** A grant while it lasts. Every kind of lock is extended, lost and released here. */
export class Lease implements Bagged {
  bagIndex = -1;
  readonly ticket: string;
  readonly permits: number;
  /** Until when it surely runs, by `performance.now()`. */
  untilMs: number;
  fence: number;
  /** How many hand-offs its reserved fences still allow. */
  spareFences: number;
  /** The line of local waiters that it may be handed to. */
  line: Line | undefined;

  readonly #tenants = new Bag<Tenant>();
  readonly #session: Session;
  readonly #watchdog: Watchdog;
  readonly #wasIdle: boolean;
  /** Its entry in `session.owned`. */
  #ownerKey: string | undefined;
  #loss: LockLostError | undefined;
  #ended = false;

  constructor(
    session: Session,
    readonly store: LockStore,
    { ticket, untilMs, permits = 0, fence = 0, spareFences = 0, wasIdle = false }: Grant,
  ) {
    this.#session = session;
    this.ticket = ticket;
    this.permits = permits;
    this.fence = fence;
    this.spareFences = spareFences;
    this.#wasIdle = wasIdle;
    this.untilMs = untilMs;
    this.#watchdog = new Watchdog(this, session.watchdogMs);
    session.leases.add(this);
  }

  get side(): Side {
    return this.permits === 0 ? 'exclusive' : 'shared';
  }

  get isWatched(): boolean {
    return this.#tenants.members.some(({ watched }) => watched);
  }

  get leftMs(): number {
    return this.untilMs - performance.now();
  }

  /** Reads the clock as well, since no timer fires while the event loop is blocked. */
  get loss(): LockLostError | undefined {
    if (!this.#ended && this.leftMs <= 0) this.lose('its lease ran out', this.#watchdog.failure);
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
    this.#tenants.add(tenant);
    this.#watchdog.schedule();
  }

  /** The last tenant to leave passes the lease on or releases it. Rejects if it was lost. */
  async leave(tenant: Tenant): Promise<void> {
    const { loss } = this;
    this.#tenants.delete(tenant);
    if (loss) {
      // Redis may count it a little longer than we dared to.
      if (this.#tenants.members.length === 0) this.#cleanUp();
      throw loss;
    }
    if (this.#tenants.members.length > 0) return;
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
      this.untilMs = Math.max(this.untilMs, safeUntilMs(askedAtMs, leaseMs));
    } else {
      this.lose('Redis no longer has it');
    }
    if (this.#loss) throw this.#loss;
  }

  lose(reason: string, cause?: unknown): void {
    if (this.#ended) return;
    const loss = (this.#loss = new LockLostError(this.store.name, reason, cause ? { cause } : undefined));
    this.end();
    for (const tenant of this.#tenants.toArray()) tenant.onLost?.(loss);
  }

  /** Stops watching over the lease, without a word to Redis. */
  end(): void {
    this.#ended = true;
    this.#watchdog.stop();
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
}
