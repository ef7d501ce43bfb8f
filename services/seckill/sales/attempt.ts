import { randomBytes } from 'node:crypto';
import type { EventEmitter } from 'node:events';
import { limits } from '../limits.js';
import type { Outcome, Purchase, Trace } from '../strategy.js';

const processTag = randomBytes(5).toString('hex');
let count = 0;

/** The HTTP response, which closes early when the client hangs up. */
type Connection = EventEmitter & { closed: boolean };

/** One request to buy. The default strategy never asks for its `id` or its `signal`, so they are made on demand. */
export class Attempt implements Purchase {
  trace?: Trace;
  binding?: Outcome;
  lockWaitMs?: number;
  /** Whether nginx may repeat the answer to others. */
  mayBeCached = false;
  #id?: string;
  #patience?: AbortController;
  #timer?: NodeJS.Timeout;

  constructor(
    readonly buyer: string,
    readonly key: string,
    readonly quantity: number,
    readonly variant: string,
    readonly deadlineMs: number,
    /** Whether the shop vouches for the buyer, by a token of theirs or of the operator. */
    readonly isVouchedFor: boolean,
    private readonly connection?: Connection,
  ) {}

  get id(): string {
    return (this.#id ??= `${processTag}.${++count}`);
  }

  get signal(): AbortSignal {
    if (!this.#patience) {
      const patience = (this.#patience = new AbortController());
      this.#timer = setTimeout(() => patience.abort(), limits.lockWaitMs);
      if (this.connection?.closed) patience.abort();
      this.connection?.once('close', () => this.#timer && patience.abort());
    }
    return this.#patience.signal;
  }

  finish(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}
