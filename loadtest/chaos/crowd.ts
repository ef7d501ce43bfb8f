import { setTimeout as sleep } from 'node:timers/promises';
import { nowMs } from '../clock.js';
import type { Attempt } from '../history/history.js';
import { purchaseOf, type Buyers } from '../load/buyers.js';
import { Client } from '../load/client.js';
import { Refusal } from '../operator.js';
import type { Site } from '../round.js';
import type { Draw } from './schedule.js';

const percentConfirmed = 8;
const percentCancelled = 4;
/** Keeps a sold-out sale from being asked as fast as the machine can go. */
const pauseAfterRefusalMs = 50;

/** Shoppers who each take a hold with a key of their own. The shop confirms some holds, and cancels others. */
export class Crowd {
  /** Set if the service refused to confirm or cancel an order that it had acknowledged. */
  violation?: string;
  sent = 0;
  readonly #client: Client;

  constructor(
    private readonly site: Site,
    private readonly sale: string,
    private readonly buyers: Buyers,
    private readonly draw: Draw,
  ) {
    this.#client = new Client(site.cluster.url, buyers);
  }

  /** Each of `count` shoppers buys again and again, until `signal` aborts. */
  async keepBuying(count: number, plenty: boolean, signal: AbortSignal): Promise<void> {
    await this.#each(count, async () => {
      while (!signal.aborted && !this.buyers.gaveUp) {
        if ((await this.#buy(plenty)).outcome !== 'won') await sleep(pauseAfterRefusalMs);
      }
    });
  }

  async buyOnce(count: number): Promise<void> {
    await this.#each(count, () => this.#buy(false));
  }

  close(): Promise<void> {
    return this.#client.close();
  }

  #each(count: number, shopper: () => Promise<unknown>): Promise<unknown> {
    return Promise.all(Array.from({ length: count }, shopper));
  }

  /** Near the last unit nobody cancels, as a unit that came back would hide one that was oversold. */
  async #buy(plenty: boolean): Promise<Attempt> {
    const buyer = this.sent++;
    const [quantity, luck] = [this.draw(1, plenty ? 3 : 1), this.draw(1, 100)];
    const { attempt, reply } = await this.#client.finish(purchaseOf({ buyer, key: buyer, quantity }));
    if (reply.kind === 'won') {
      if (luck <= percentConfirmed) await this.#close(attempt, reply.orderId, 'confirm');
      else if (plenty && luck > 100 - percentCancelled) await this.#close(attempt, reply.orderId, 'cancel');
    }
    this.buyers.attempts.push(attempt);
    return attempt;
  }

  async #close(attempt: Attempt, orderId: string, action: 'confirm' | 'cancel'): Promise<void> {
    try {
      await this.site.operator.closeOrder(this.sale, orderId, action);
      attempt.closedAs = action === 'confirm' ? 'confirmed' : 'cancelled';
      attempt.closedMs = nowMs();
    } catch (error) {
      if (error instanceof Refusal) this.violation ??= `a ${action} got ${error.code}`;
      else this.buyers.gaveUp = true;
    }
  }
}
