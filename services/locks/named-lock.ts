import { BaseLock } from './base-lock.js';
import { contend, takeIfIdle } from './contend.js';
import { LockUpgradeError } from './errors.js';
import { Handle } from './handle.js';
import { Lease } from './lease.js';
import { Line } from './line.js';
import { LockStore, type Side } from './lock-store.js';
import type { Session } from './session.js';
import type { SemaphoreOptions } from './types.js';
import { acquireRules, check, checkOptions, someText } from './validate.js';
import type { Wait } from './wait.js';

/** All that sets one kind of lock apart from another. */
export interface Kind {
  namespace: 'lock' | 'semaphore';
  /** Whether every caller keeps to the queue in Redis, and a silent one keeps its place for the liveness period. */
  fair: boolean;
  /** How many permits its holders share; 0 for one holder alone. */
  capacity: number;
}

/** A lock, a fair lock, one side of a read-write lock or a semaphore. */
export class NamedLock extends BaseLock<Handle, SemaphoreOptions> {
  protected readonly store: LockStore;
  protected rules = acquireRules;
  readonly #session: Session;
  readonly #kind: Kind;
  readonly #side: Side;
  /** Only a lock that promises no order may take short cuts. */
  readonly #isPlain: boolean;

  constructor(
    session: Session,
    readonly name: string,
    kind: Kind,
  ) {
    super();
    check('name', name, someText);
    this.store = new LockStore(session, name, session.keyOf(kind.namespace, name));
    this.#session = session;
    this.#kind = kind;
    this.#side = kind.capacity === 0 ? 'exclusive' : 'shared';
    this.#isPlain = kind.capacity === 0 && !kind.fair;
  }

  async acquire(options: SemaphoreOptions = {}): Promise<Handle> {
    checkOptions(options, this.rules);
    const wait = this.#session.startWait(this.name, options);
    try {
      if (options.owner !== undefined) return await this.#acquireAs(options.owner, options, wait);
      const idle = this.#mayBeIdle() && (await takeIfIdle(this.#session, this.store, this.#leaseMs(options), wait));
      return this.#handle(idle || (await this.#obtain(options, wait)), options);
    } finally {
      wait.finish();
    }
  }

  async isLocked(): Promise<boolean> {
    return (await this.store.countHeld(this.#side)) > 0;
  }

  async forceUnlock(): Promise<boolean> {
    const forced = this.store.forceUnlock(this.#side);
    for (const lease of this.#session.leases.toArray()) {
      if (lease.store.key === this.store.key && lease.side === this.#side) lease.lose('forceUnlock() was called');
    }
    return forced;
  }

  /** For an owner that may hold this lock already, or be asking for it in another call. */
  async #acquireAs(owner: string, options: SemaphoreOptions, wait: Wait): Promise<Handle> {
    const { owned } = this.#session;
    const ownerKey = this.store.ownerKey(this.#side, owner);
    for (let earlier = owned.get(ownerKey); earlier; earlier = owned.get(ownerKey)) {
      if (earlier instanceof Lease) {
        if (!earlier.loss) return this.#reenter(earlier, options, wait);
      } else {
        if (wait.asksOnce) throw wait.timeout();
        await wait.step((resolve) => earlier.then(resolve, resolve));
      }
    }

    const other = owned.get(this.store.ownerKey(this.#side === 'shared' ? 'exclusive' : 'shared', owner));
    const otherSide = other instanceof Lease && !other.loss ? other : undefined;
    if (otherSide && this.#side === 'exclusive') {
      throw new LockUpgradeError(this.name, 'the read lock', 'the write lock');
    }
    const asking: Promise<Handle> = this.#obtain(options, wait, otherSide)
      .then((lease) => this.#handle(lease, options))
      .finally(() => owned.get(ownerKey) === asking && owned.delete(ownerKey));
    owned.set(ownerKey, asking);
    return asking;
  }

  async #reenter(lease: Lease, options: SemaphoreOptions, wait: Wait): Promise<Handle> {
    if (this.#permits(options) > lease.permits) {
      throw new LockUpgradeError(this.name, `${lease.permits} of the permits`, String(options.permits));
    }
    const handle = this.#handle(lease, options);
    try {
      await wait.during(handle.extend);
      return handle;
    } catch (error) {
      handle.release().catch(() => {});
      throw error;
    }
  }

  #mayBeIdle(): boolean {
    const { lines, rooms, waitReplicas } = this.#session;
    return this.#isPlain && waitReplicas === 0 && !lines.has(this.store.key) && !rooms.isInUse(this.store.key);
  }

  #obtain(options: SemaphoreOptions, wait: Wait, writeLease?: Lease): Promise<Lease> {
    if (this.#isPlain && !wait.asksOnce) return this.#obtainInLine(options, wait);
    const granted = this.#contend(options, wait, 0, writeLease?.ticket);
    if (!writeLease) return granted;
    // A writer that reads is re-entering, so it keeps its fence, unless its write lock ended in the meantime.
    const { fence } = writeLease;
    return granted.then((lease) => Object.assign(lease, writeLease.isHeldAt(fence) && { fence }));
  }

  async #obtainInLine(options: SemaphoreOptions, wait: Wait): Promise<Lease> {
    const { lines, watchdogMs } = this.#session;
    const { key } = this.store;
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
    const permits = this.#permits(options);
    const ticket = this.store.newTicket(this.#kind.fair, permits, this.#kind.capacity);
    const leaseMs = this.#leaseMs(options);
    return contend(this.#session, this.store, { ticket, permits, leaseMs, spareFences, writer }, wait);
  }

  #handle(lease: Lease, { owner, leaseMs }: SemaphoreOptions): Handle {
    if (owner !== undefined) lease.ownBy(owner);
    return new Handle(this.#session, lease, owner, leaseMs);
  }

  #leaseMs({ leaseMs }: SemaphoreOptions): number {
    return leaseMs ?? this.#session.watchdogMs;
  }

  #permits({ permits = 1 }: SemaphoreOptions): number {
    return this.#side === 'exclusive' ? 0 : permits;
  }
}
