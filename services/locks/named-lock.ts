import { BaseLock } from './base-lock.js';
import { Claimant, type Kind } from './claimant.js';
import { LockUpgradeError } from './errors.js';
import { Handle } from './handle.js';
import { Lease } from './lease.js';
import { LockStore } from './lock-store.js';
import type { Session } from './session.js';
import type { SemaphoreOptions } from './types.js';
import { acquireRules, check, checkOptions, someText } from './validate.js';
import type { Wait } from './wait.js';

/** A lock, a fair lock, one side of a read-write lock or a semaphore. */
export class NamedLock extends BaseLock<Handle, SemaphoreOptions> {
  protected readonly store: LockStore;
  protected rules = acquireRules;
  readonly #session: Session;
  readonly #claimant: Claimant;

  constructor(
    session: Session,
    readonly name: string,
    kind: Kind,
  ) {
    super();
    check('name', name, someText);
    this.store = new LockStore(session, name, session.keyOf(kind.namespace, name));
    this.#session = session;
    this.#claimant = new Claimant(session, this.store, kind);
  }

  async acquire(options: SemaphoreOptions = {}): Promise<Handle> {
    checkOptions(options, this.rules);
    const wait = this.#session.startWait(this.name, options);
    try {
      if (options.owner !== undefined) return await this.#acquireAs(options.owner, options, wait);
      const idle = this.#claimant.claimIfIdle(options, wait);
      const lease = (idle && (await idle)) ?? (await this.#claimant.claim(options, wait));
      return new Handle(this.#session, lease, options);
    } finally {
      wait.finish();
    }
  }

  async isLocked(): Promise<boolean> {
    return (await this.store.countHeld(this.#claimant.side)) > 0;
  }

  async forceUnlock(): Promise<boolean> {
    const { side } = this.#claimant;
    // Sent first: a holder that is told releases, and the next grant is not the one to be taken away.
    const wasHeld = this.store.forceUnlock(side);
    for (const lease of this.#session.leases.toArray()) {
      if (lease.store.key === this.store.key && lease.side === side) lease.lose('forceUnlock() was called');
    }
    return wasHeld;
  }

  /** For an owner that may hold this lock already, or be asking for it in another call. */
  async #acquireAs(owner: string, options: SemaphoreOptions, wait: Wait): Promise<Handle> {
    const { owned } = this.#session;
    const { side } = this.#claimant;
    const ownerKey = this.store.ownerKey(side, owner);
    for (let earlier = owned.get(ownerKey); earlier; earlier = owned.get(ownerKey)) {
      if (earlier instanceof Lease) {
        if (!earlier.loss) return this.#reenter(earlier, options, wait);
      } else {
        if (wait.asksOnce) throw wait.timeout();
        await wait.step((resolve) => earlier.then(resolve, resolve));
      }
    }

    const other = owned.get(this.store.ownerKey(side === 'shared' ? 'exclusive' : 'shared', owner));
    const holdsOther = other instanceof Lease && !other.loss;
    if (holdsOther && side === 'exclusive') throw new LockUpgradeError(this.name, 'the read lock', 'the write lock');
    const claimed = holdsOther ? this.#claimant.claimUnder(other, options, wait) : this.#claimant.claim(options, wait);
    const asking: Promise<Handle> = claimed
      .then((lease) => new Handle(this.#session, lease, options))
      .finally(() => owned.get(ownerKey) === asking && owned.delete(ownerKey));
    owned.set(ownerKey, asking);
    return asking;
  }

  /** The count of entries is kept here. Redis is asked only to confirm the lease, so a resend changes nothing. */
  async #reenter(lease: Lease, options: SemaphoreOptions, wait: Wait): Promise<Handle> {
    if (this.#claimant.permitsFor(options) > lease.permits) {
      throw new LockUpgradeError(this.name, `${lease.permits} of the permits`, String(options.permits));
    }
    const handle = new Handle(this.#session, lease, options);
    try {
      await wait.during(handle.extend);
      return handle;
    } catch (error) {
      handle.release().catch(() => {});
      throw error;
    }
  }
}
