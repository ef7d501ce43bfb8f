import { LockLostError } from './errors.js';
import type { Lease, Tenant } from './lease.js';
import type { LockHandle } from './types.js';
import { check, leaseLength } from './validate.js';

/** One acquisition. Re-entry makes another handle on the same lease. */
export class Handle implements LockHandle, Tenant {
  readonly fence: number;
  readonly #lease: Lease;
  readonly #leaseMs: number;
  #released = false;
  #loss: LockLostError | undefined;
  #controller: AbortController | undefined;

  constructor(
    lease: Lease,
    readonly owner: string,
    leaseMs: number,
    readonly watched: boolean,
  ) {
    this.fence = lease.fence;
    this.#lease = lease;
    this.#leaseMs = leaseMs;
    lease.enter(this);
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
