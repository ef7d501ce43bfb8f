import type { Logger } from 'pino';
import { ApiError, refusal } from '../errors.js';
import type { Metrics } from '../metrics.js';
import { StaleSale } from '../store/stock-store.js';
import { busy, type Outcome, type Sale } from '../strategy.js';
import type { Attempt } from './attempt.js';
import type { Catalog, Listing } from './catalog.js';

const MAX_READS = 5;
const UNKNOWN_SALE = refusal('unknown_sale');
const UNAVAILABLE = refusal('unavailable');
const NEEDS_TOKEN = refusal(
  'unauthorized',
  'This sale is not open: send a buyer\'s token as "Authorization: Bearer <token>".',
);

/** Takes a purchase to its sale's strategy, and turns whatever comes of it into one true answer. */
export class Checkout {
  constructor(
    private readonly catalog: Catalog,
    private readonly metrics: Metrics,
    private readonly traceLog: Logger,
    private readonly logFault: (error: unknown) => void,
  ) {}

  async buy(id: string, attempt: Attempt): Promise<Outcome> {
    const startedAt = performance.now();
    let listing = this.catalog.recall(id);
    let outcome: Outcome = busy;
    this.metrics.queueDepth++;
    try {
      for (let reads = 0; reads < MAX_READS; reads++) {
        // Only a fresh reading may turn a buyer away: the sale may have been made again, as an open one.
        if (!listing || !admits(listing, attempt)) listing = await this.catalog.load(id);
        if (!listing) return UNKNOWN_SALE;
        if (!admits(listing, attempt)) return NEEDS_TOKEN;

        const { admission, strategy } = listing;
        if (!admission.enter(startedAt)) return busy;
        try {
          const answer = await strategy.buy(this.#viewOf(listing, attempt), attempt);
          outcome = attempt.binding ?? (Array.isArray(answer) ? answer[0] : answer);
          attempt.mayBeCached = listing.edgeCached && outcome.code === 'sold_out';
          return outcome;
        } catch (error) {
          if (!(error instanceof StaleSale) || attempt.binding) throw error;
          listing = undefined;
        } finally {
          const now = performance.now();
          admission.leave(now, now - startedAt, outcome !== busy);
          this.metrics.timePurchase(now - startedAt, attempt.lockWaitMs);
        }
      }
      return busy;
    } catch (error) {
      this.logFault(error);
      // With no binding answer, no write can have left this process.
      return attempt.binding ?? (error instanceof ApiError ? refusal(error.code, error.message) : UNAVAILABLE);
    } finally {
      this.metrics.queueDepth--;
      attempt.finish();
    }
  }

  #viewOf({ sale, isTraced }: Listing, attempt: Attempt): Sale {
    if (!isTraced && attempt.variant === '') return sale;
    if (isTraced) {
      const { id: request, buyer } = attempt;
      attempt.trace = (trace, details) =>
        this.traceLog.info({
          trace,
          sale: sale.id,
          request,
          buyer,
          atMs: performance.timeOrigin + performance.now(),
          ...details,
        });
    }
    return { ...sale, variant: attempt.variant, trace: attempt.trace };
  }
}

function admits({ open }: Listing, { isVouchedFor }: Attempt): boolean {
  return open || isVouchedFor;
}
