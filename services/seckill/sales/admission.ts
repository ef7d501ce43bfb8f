const WINDOW_MS = 500;
const MAX_IN_FLIGHT = 8192;
const MIN_IN_FLIGHT = 4;

/**
 * Bounds one sale's queue. While purchases are answered promptly, any burst is let in. Once they take half a second on
 * average, the queue is cut to what the sale gets through in one second, and the rest are refused at once instead of
 * after a wait that cannot end well.
 */
export class Admission {
  #inFlight = 0;
  #limit = MAX_IN_FLIGHT;
  #windowStart = 0;
  #answered = 0;
  #served = 0;
  #spentMs = 0;

  enter(now: number): boolean {
    if (this.#inFlight >= this.#limit) return false;
    if (this.#inFlight++ === 0) this.#startWindow(now, MAX_IN_FLIGHT);
    return true;
  }

  leave(now: number, elapsedMs: number, wasServed: boolean): void {
    this.#inFlight--;
    this.#answered++;
    this.#spentMs += elapsedMs;
    if (wasServed) this.#served++;
    const windowMs = now - this.#windowStart;
    if (windowMs < WINDOW_MS) return;
    const isBehind = this.#spentMs / this.#answered > WINDOW_MS;
    const perSecond = (this.#served * 1000) / windowMs;
    this.#startWindow(now, isBehind ? Math.min(Math.max(perSecond, MIN_IN_FLIGHT), MAX_IN_FLIGHT) : MAX_IN_FLIGHT);
  }

  #startWindow(now: number, limit: number): void {
    this.#limit = limit;
    this.#windowStart = now;
    this.#answered = this.#served = this.#spentMs = 0;
  }
}
