import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'undici';
import type { Attempt } from '../history/history.js';
import type { Buyers, Purchase } from './buyers.js';
import { readFailure, readReply, type Reply } from './reply.js';

/** Longer than nginx waits for a replica, so that its own answer comes first. */
export const replyTimeoutMs = 15_000;

/** Sends whatever must wait for its moment, which autocannon cannot do: retries, a fixed rate, the load under faults. */
export class Client {
  readonly #pool: Pool;
  readonly #buyers: Buyers;

  constructor(url: string, buyers: Buyers) {
    this.#pool = new Pool(url, { headersTimeout: replyTimeoutMs, bodyTimeout: replyTimeoutMs });
    this.#buyers = buyers;
  }

  /** Sends a request as often as it takes to end it. The caller records the attempt. */
  async finish(purchase: Purchase, pauseMs = 0): Promise<{ attempt: Attempt; reply: Reply }> {
    for (;;) {
      if (pauseMs > 0) await sleep(Math.ceil(pauseMs));
      const reply = await this.#send(purchase);
      const heard = this.#buyers.hear(purchase, reply);
      if ('outcome' in heard) return { attempt: heard, reply };
      ({ pauseMs } = heard);
    }
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }

  async #send(purchase: Purchase): Promise<Reply> {
    try {
      const { statusCode, headers, body } = await this.#pool.request(this.#buyers.send(purchase));
      return readReply(statusCode, await body.text(), headers['x-cache']);
    } catch (error) {
      return readFailure(error);
    }
  }
}
