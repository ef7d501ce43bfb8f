import { LockLostError } from './errors.js';
import type { Lease, Tenant } from './lease.js';
import type { Session } from './session.js';
import type { AcquireOptions, LockHandle } from './types.js';
import { check, leaseLength } from './validate.js';

/** One acquisition. Re-entry makes another handle on the same lease. */
export class Handle implements LockHandle, Tenant {
  bagIndex = -1;
  readonly fence: number;
  readonly watched: boolean;
  readonly #session: Session;
  readonly #lease: Lease;
  readonly #leaseMs: number;
  #owner: string | undefined;
  #released = false;
  #loss: LockLostError | undefined;
  #controller: AbortController | undefined;

  constructor(session: Session, lease: Lease, { owner, leaseMs }: AcquireOptions) {
    this.fence = lease.fence;
    this.watched = leaseMs === undefined;
    this.#session = session;
    this.#lease = lease;
    this.#leaseMs = leaseMs ?? session.watchdogMs;
    this.#owner = owner;
    if (owner !== undefined) lease.ownBy(owner);
    lease.enter(this);
  }

  /** Made on first use: until it has been read, nobody can re-enter with it. */
  get owner(): string {
    if (this.#owner === undefined) {
      this.#owner = this.#session.newId();
      if (!this.#released) this.#lease.ownBy(this.#owner);
    }
    return this.#owner;
  }

  /** Made on first use: an AbortSignal costs more than a hand-off. */
  get signal(): AbortSignal {
    const { loss } = this;
    this.#controller ??= new AbortController();
    if (loss) this.#controller.abort(loss);
    return this.#controller.signal;
  }

  get loss(): LockLostError | undefined {
    return this.#released ? this.#loss : this.#lease.loss;
  }

  onLost(error: LockLostError): void {
    this.#loss = error;
    this.#controller?.abort(error);
  }

  readonly extend = async (leaseMs = this.#leaseMs): Promise<void> => {
    check('leaseMs', leaseMs, leaseLength);
    // The lease may be serving another holder by now.
    if (this.#released) throw new LockLostError(this.#lease.store.name, 'it was released');
    await this.#lease.extend(leaseMs);
  };

  readonly release = (): Promise<void> => {
    if (this.#released) return Promise.resolve();
    this.#released = true;
    return this.#lease.leave(this);
  };

  [Symbol.asyncDispose](): Promise<void> {
    return this.release();
  }
}
