import { WaitQueue } from './wait-queue.js';
import type { Wait } from './wait.js';

/** Each renews its place every 2 s. Without a limit, a large crowd's renewals would leave Redis no time for grants. */
const MAX_PLACES = 1000;

/** Limits how many callers of this process queue in Redis for one key. The others wait here, in order. */
export class Turnstiles {
  readonly #byKey = new Map<string, { inside: number; outside: WaitQueue<void> }>();

  async pass<T>(key: string, wait: Wait, queueInRedis: () => Promise<T>): Promise<T> {
    let turnstile = this.#byKey.get(key);
    if (!turnstile) this.#byKey.set(key, (turnstile = { inside: 0, outside: new WaitQueue() }));
    if (turnstile.inside < MAX_PLACES) turnstile.inside++;
    else await turnstile.outside.join(wait);
    try {
      return await queueInRedis();
    } finally {
      const next = turnstile.outside.shift();
      if (next) next.resume();
      else if (--turnstile.inside === 0) this.#byKey.delete(key);
    }
  }
}
