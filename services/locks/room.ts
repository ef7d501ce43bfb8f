import { performance } from 'node:perf_hooks';
import type { Wait } from './wait.js';

/** The waiters of this process on one channel, by ticket, oldest first. */
export class Room {
  readonly waits = new Map<string, Wait>();
  /** Whether anyone has entered since the last sweep. */
  used = true;
  #timer: NodeJS.Timeout | undefined;
  #dueAtMs = Infinity;

  enter(ticket: string, wait: Wait): this {
    this.waits.set(ticket, wait);
    this.used = true;
    return this;
  }

  leave(ticket: string): void {
    this.waits.delete(ticket);
    if (this.waits.size === 0) this.#clearTimer();
    // The leaver may have been the one woken to look for the whole room.
    else if (!this.#timer) this.#wakeOldest();
  }

  /** A message is "all", or "<ms until something lapses> <called ticket>...". */
  hear(message: string): void {
    if (message === 'all') return this.wakeAll();
    const [lapseMs, ...called] = message.split(' ');
    for (const ticket of called) this.waits.get(ticket)?.wake();
    this.lookAgainIn(Number(lapseMs));
  }

  /**
   * Nothing is published when a lease lapses, so one waiter goes to look, and its script calls whoever is next.
   * Replies and messages arrive in any order, so the earliest time stands.
   */
  lookAgainIn(delayMs: number): void {
    if (delayMs <= 0) return this.#wakeOldest();
    const dueAtMs = performance.now() + delayMs;
    if (this.waits.size === 0 || !(dueAtMs < this.#dueAtMs)) return;
    this.#clearTimer();
    this.#dueAtMs = dueAtMs;
    this.#timer = setTimeout(() => {
      this.#clearTimer();
      this.#wakeOldest();
    }, delayMs);
  }

  wakeAll(): void {
    for (const wait of this.waits.values()) wait.wake();
  }

  #wakeOldest(): void {
    this.waits.values().next().value?.wake();
  }

  #clearTimer(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#dueAtMs = Infinity;
  }
}
