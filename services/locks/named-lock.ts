import { BaseLock } from './base-lock.js';
import { contend } from './contend.js';
import { LockUpgradeError } from './errors.js';
import { Handle } from './handle.js';
import { Lease } from './lease.js';
import { Line, MAX_HAND_OFFS } from './line.js';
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
  }

  async acquire(options: SemaphoreOptions = {}): Promise<Handle> {
    checkOptions(options, this.rules);
    const wait = this.#session.startWait(this.name, options);
    try {
      if (options.owner !== undefined) return await this.#acquireAs(options.owner, options, wait);
      return this.#handle(await this.#obtain(options, wait), this.#session.newId(), options);
    } finally {
      wait.finish();
    }
  }

  async isLocked(): Promise<boolean> {
    return (await this.store.countHeld(this.#side)) > 0;
  }

  async forceUnlock(): Promise<boolean> {
    const forced = this.store.forceUnlock(this.#side);
    for (const lease of this.#session.leases) {
      const side = lease.permits === 0 ? 'exclusive' : 'shared';
      if (lease.store.key === this.store.key && side === this.#side) lease.lose('forceUnlock() was called');
    }
    return forced;
  }

  /** For an owner that may hold this lock already, or be asking for it in another call. */
  async #acquireAs(owner: string, options: SemaphoreOptions, wait: Wait): Promise<Handle> {
    const { owned } = this.#session;
    const ownerKey = this.#ownerKey(this.#side, owner);
    for (let earlier = owned.get(ownerKey); earlier; earlier = owned.get(ownerKey)) {
      if (earlier instanceof Lease) {
        if (!earlier.loss) return this.#reenter(earlier, owner, options, wait);
      } else {
        if (wait.asksOnce) throw wait.timeout();
        await wait.step((resolve) => earlier.then(resolve, resolve));
      }
    }

    const other = owned.get(this.#ownerKey(this.#side === 'shared' ? 'exclusive' : 'shared', owner));
    const otherSide = other instanceof Lease && !other.loss ? other : undefined;
    if (otherSide && this.#side === 'exclusive') {
      throw new LockUpgradeError(this.name, 'the read lock', 'the write lock');
    }
    const asking: Promise<Handle> = this.#obtain(options, wait, otherSide)
      .then((lease) => this.#handle(lease, owner, options))
      .finally(() => owned.get(ownerKey) === asking && owned.delete(ownerKey));
    owned.set(ownerKey, asking);
    return asking;
  }

  async #reenter(lease: Lease, owner: string, options: SemaphoreOptions, wait: Wait): Promise<Handle> {
    if (this.#permits(options) > lease.permits) {
      throw new LockUpgradeError(this.name, `${lease.permits} of the permits`, String(options.permits));
    }
    const handle = this.#handle(lease, owner, options);
    try {
      await wait.during(handle.extend);
      return handle;
    } catch (error) {
      handle.release().catch(() => {});
      throw error;
    }
  }

  #obtain(options: SemaphoreOptions, wait: Wait, writeLease?: Lease): Promise<Lease> {
    const inLine = this.#side === 'exclusive' && !this.#kind.fair && !wait.asksOnce;
    if (inLine) return this.#obtainInLine(options, wait);
    const granted = this.#contend(options, wait, 1, writeLease?.ticket);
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
      const lease = await this.#contend(options, wait, 1 + MAX_HAND_OFFS);
      line.onGranted(lease, watched);
      return lease;
    } catch (error) {
      line.advance();
      throw error;
    }
  }

  #contend(options: SemaphoreOptions, wait: Wait, fences: number, writer?: string): Promise<Lease> {
    const permits = this.#permits(options);
    const ticket = this.store.newTicket(this.#kind.fair, permits, this.#kind.capacity);
    const leaseMs = options.leaseMs ?? this.#session.watchdogMs;
    return contend(this.#session, this.store, { ticket, permits, leaseMs, fences, writer }, wait);
  }

  #handle(lease: Lease, owner: string, { leaseMs }: SemaphoreOptions): Handle {
    lease.ownBy(this.#ownerKey(this.#side, owner));
    return new Handle(lease, owner, leaseMs ?? this.#session.watchdogMs, leaseMs === undefined);
  }

  #permits({ permits = 1 }: SemaphoreOptions): number {
    return this.#side === 'exclusive' ? 0 : permits;
  }

  #ownerKey(side: Side, owner: string): string {
    return `${side} ${owner.length} ${owner} ${this.store.key}`;
  }
}
