import { contend, takeIfIdle } from './contend.js';
import type { Lease } from './lease.js';
import { Line } from './line.js';
import type { LockStore, Side } from './lock-store.js';
import type { Session } from './session.js';
import type { SemaphoreOptions } from './types.js';
import type { Wait } from './wait.js';

/** All that sets one kind of lock apart from another. */
export interface Kind {
  namespace: 'lock' | 'semaphore';
  /** Whether every caller keeps to the queue in Redis, and a silent one keeps its place for the liveness period. */
  fair: boolean;
  /** How many permits its holders share; 0 for one holder alone. */
  capacity: number;
}

/** Gets new leases of one lock, each by the cheapest way that its kind allows. */
export class Claimant {
  readonly side: Side;
  readonly #session: Session;
  readonly #store: LockStore;
  readonly #kind: Kind;

  constructor(session: Session, store: LockStore, kind: Kind) {
    this.side = kind.capacity === 0 ? 'exclusive' : 'shared';
    this.#session = session;
    this.#store = store;
    this.#kind = kind;
  }

  permitsFor({ permits = 1 }: SemaphoreOptions): number {
    return this.side === 'exclusive' ? 0 : permits;
  }

  /** `undefined` unless the short way is open: to a lock that promises no order, with no sign of a rival. */
  claimIfIdle({ leaseMs }: SemaphoreOptions, wait: Wait): Promise<Lease | undefined> | undefined {
    const { lines, rooms, waitReplicas, watchdogMs } = this.#session;
    const { key } = this.#store;
    if (!this.#isPlain || waitReplicas > 0 || lines.has(key) || rooms.isInUse(key)) return undefined;
    return takeIfIdle(this.#session, this.#store, leaseMs ?? watchdogMs, wait);
  }

  claim(options: SemaphoreOptions, wait: Wait): Promise<Lease> {
    if (wait.asksOnce) return this.#contend(options, wait, 0);
    if (this.#isPlain) return this.#claimInLine(options, wait);
    return this.#session.turnstiles.pass(this.#store.key, wait, () => this.#contend(options, wait, 0));
  }

  /** A writer that reads is re-entering: it passes the queue and keeps its fence, if it still writes by then. */
  async claimUnder(writeLease: Lease, options: SemaphoreOptions, wait: Wait): Promise<Lease> {
    const { fence, ticket } = writeLease;
    const lease = await this.#contend(options, wait, 0, ticket);
    if (writeLease.isHeldAt(fence)) lease.fence = fence;
    return lease;
  }

  get #isPlain(): boolean {
    return this.side === 'exclusive' && !this.#kind.fair;
  }

  async #claimInLine(options: SemaphoreOptions, wait: Wait): Promise<Lease> {
    const { lines, watchdogMs } = this.#session;
    const { key } = this.#store;
    const watched = options.leaseMs === undefined;
    let line = lines.get(key);
    if (line) {
      const inherited = await line.follow(wait, watched);
      if (inherited) return inherited;
    } else {
      lines.set(key, (line = new Line(watchdogMs, () => lines.delete(key))));
    }
    try {
      const lease = await this.#contend(options, wait, watched ? line.spareFencesWanted : 0);
      line.onGranted(lease);
      return lease;
    } catch (error) {
      line.advance();
      throw error;
    }
  }

  #contend(options: SemaphoreOptions, wait: Wait, spareFences: number, writer?: string): Promise<Lease> {
    const permits = this.permitsFor(options);
    const ticket = this.#store.newTicket(this.#kind.fair, permits, this.#kind.capacity);
    const leaseMs = options.leaseMs ?? this.#session.watchdogMs;
    return contend(this.#session, this.#store, { ticket, permits, leaseMs, spareFences, writer }, wait);
  }
}
