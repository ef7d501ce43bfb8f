import type { Bag, Bagged } from './bag.js';
import { LockTimeoutError } from './errors.js';
import { listenTo, stopListening } from './signals.js';
import type { WaitOptions } from './types.js';

/** One caller's patience. Its time-out, its signal or `close()` interrupts whichever step it is in. */
export class Wait implements Bagged {
  bagIndex = -1;
  /** With `waitMs: 0` the caller asks once, and waits for that answer only. */
  readonly asksOnce: boolean;
  interrupted = false;
  /** The failure that keeps this wait from reaching Redis, if any. */
  outage: unknown;

  readonly #subject: string;
  readonly #waitMs: number;
  readonly #signal: AbortSignal | undefined;
  readonly #open: Bag<Wait>;
  readonly #timer: NodeJS.Timeout | undefined;
  #reason!: Error;
  #rejectStep: ((reason: Error) => void) | undefined;
  #woken = false;
  #endSleep: (() => void) | undefined;
  #sleepTimer: NodeJS.Timeout | undefined;

  constructor(subject: string, { waitMs = Infinity, signal }: WaitOptions, open: Bag<Wait>) {
    signal?.throwIfAborted();
    this.asksOnce = waitMs === 0;
    this.#subject = subject;
    this.#waitMs = waitMs;
    this.#signal = signal;
    this.#open = open;
    open.add(this);
    if (signal) listenTo(signal, this);
    if (waitMs > 0 && waitMs < Infinity) this.#timer = setTimeout(() => this.interrupt(this.timeout()), waitMs);
  }

  timeout(): LockTimeoutError {
    return new LockTimeoutError(this.#subject, this.#waitMs, this.outage ? { cause: this.outage } : undefined);
  }

  throwIfInterrupted(): void {
    if (this.interrupted) throw this.#reason;
  }

  /** Like `new Promise(start)`, but it rejects as soon as the wait is interrupted. Steps come one at a time. */
  step<T>(start: (resolve: (value: T) => void, reject: (error: unknown) => void) => unknown): Promise<T> {
    return new Promise((resolve, reject) => {
      this.throwIfInterrupted();
      this.#rejectStep = reject;
      start(resolve, reject);
    });
  }

  /** Calls `work`, and stops waiting for it if interrupted. */
  during<T>(work: () => Promise<T>): Promise<T> {
    return this.step((resolve, reject) => work().then(resolve, reject));
  }

  /** Sleeps until woken, for at most `limitMs`. A wake-up that came since the last sleep ends this one at once. */
  async sleep(limitMs: number): Promise<void> {
    if (!this.#woken) {
      await this.step<void>((resolve) => {
        this.#endSleep = resolve;
        if (limitMs < Infinity) this.#sleepTimer = setTimeout(resolve, limitMs);
      });
      clearTimeout(this.#sleepTimer);
    }
    this.#woken = false;
  }

  wake(): void {
    this.#woken = true;
    this.#endSleep?.();
  }

  interrupt(reason: Error): void {
    if (this.interrupted) return;
    this.interrupted = true;
    this.#reason = reason;
    this.#rejectStep?.(reason);
  }

  finish(): void {
    clearTimeout(this.#timer);
    clearTimeout(this.#sleepTimer);
    this.#open.delete(this);
    if (this.#signal) stopListening(this.#signal, this);
  }
}
