import { deadlineMs, nowMs } from '../clock.js';
import { buyerName, numberOf, type Attempt, type Intent } from '../history/history.js';
import { attemptList } from '../history/lists.js';
import type { Meter } from './meter.js';
import type { Reply } from './reply.js';

/** A request that has not ended yet. */
export interface Purchase extends Intent {
  /** Latency runs from here: its first send, or when it was due. */
  startMs?: number;
  sentMs: number;
  sends: number;
  /** Set once a send had an unknown outcome: that send may still buy until this time. */
  doubtUntilMs?: number;
}

export interface BuyersOptions {
  sale: string;
  meter: Meter;
  /** The buyers give up once they have tried for this long without a win or a refusal. */
  patienceMs?: number;
  onReply?: (reply: Reply) => void;
}

const maxPauseMs = 250;

/** The buyers of one sale: what they send, when they try again, and the history of how each request ended. */
export class Buyers {
  readonly attempts = attemptList();
  /** Until then, a request that ended unknown may still buy. */
  doubtUntilMs = 0;
  /** Set once patience has run out, or the service has shown a bug. Nothing more is to be sent. */
  gaveUp = false;
  readonly #options: BuyersOptions;
  #firstMs = Infinity;
  #lastMs = -Infinity;
  #failingSinceMs?: number;

  constructor(options: BuyersOptions) {
    this.#options = options;
  }

  /** From the first send to the last reply. */
  get elapsedMs(): number {
    return Math.max(0, this.#lastMs - this.#firstMs);
  }

  /** Notes that `purchase` is being sent now, and says what to send. */
  send(purchase: Purchase): { method: 'POST'; path: string; headers: Record<string, string> } {
    purchase.sentMs = nowMs();
    purchase.startMs ??= purchase.sentMs;
    this.#firstMs = Math.min(this.#firstMs, purchase.startMs);
    if (purchase.sends++ > 0) this.#options.meter.retries++;
    const { buyer, key, quantity } = purchase;
    return {
      method: 'POST',
      path: `/kill?id=${this.#options.sale}&buyer=${buyerName(buyer)}&quantity=${quantity}`,
      headers: key === undefined ? {} : { 'idempotency-key': `key-${key}` },
    };
  }

  /** Takes in a reply. Gives the attempt if the request has ended, or else the pause before its next send. */
  hear(purchase: Purchase, reply: Reply): Attempt | { pauseMs: number } {
    const { meter, onReply, patienceMs = 30_000 } = this.#options;
    const now = (this.#lastMs = nowMs());
    onReply?.(reply);
    if (reply.kind === 'won' || reply.kind === 'refused') this.#failingSinceMs = undefined;
    else this.gaveUp ||= now - (this.#failingSinceMs ??= now) > patienceMs;
    if (reply.kind === 'unknown' && reply.code === 'internal_error') this.gaveUp = true;
    if (reply.kind === 'again' && reply.code === 'busy') meter.busy++;
    if (reply.kind === 'unknown') purchase.doubtUntilMs = now + deadlineMs;

    const pauseMs = this.#pauseAfter(purchase, reply, now);
    if (pauseMs !== undefined) return { pauseMs };

    meter.recordLatency(now - (purchase.startMs ?? now));
    const { buyer, key, quantity, sentMs, doubtUntilMs } = purchase;
    if (reply.kind === 'won') return { buyer, key, quantity, sentMs, outcome: 'won', order: numberOf(reply.orderId) };
    if (reply.kind === 'refused' && reply.fromEdge) meter.edgeHits++;
    const inDoubt = reply.kind !== 'refused' && doubtUntilMs !== undefined;
    if (inDoubt) this.doubtUntilMs = Math.max(this.doubtUntilMs, doubtUntilMs);
    return { buyer, key, quantity, sentMs, outcome: inDoubt ? 'unknown' : 'refused', code: reply.code };
  }

  #pauseAfter({ key, sends, sentMs, doubtUntilMs = 0 }: Purchase, { kind }: Reply, now: number): number | undefined {
    if (kind === 'won') return undefined;
    // A refusal is final only if it was asked for after every earlier send had lost its right to buy.
    if (kind === 'refused') return sentMs >= doubtUntilMs ? undefined : Math.max(0, doubtUntilMs - now);
    // Without a key, a second send could buy a second time.
    if (kind === 'unknown' && key === undefined) return undefined;
    if (this.gaveUp) return undefined;
    return Math.min(maxPauseMs, 10 * 2 ** sends) * (0.5 + Math.random() / 2);
  }
}

export const purchaseOf = ({ buyer, key, quantity }: Intent, dueMs?: number): Purchase => ({
  buyer,
  key,
  quantity,
  startMs: dueMs,
  sentMs: 0,
  sends: 0,
  doubtUntilMs: undefined,
});
