import { busy, defineStrategy, type Outcome, type Purchase, type Sale } from '../strategy.js';
import { readThenWrite, whileHolding } from './support/steps.js';

const nameOf = (sale: Sale, segment: number): string => `${sale.key}:${segment}`;

/** Fails as `watchdog` does, on each segment. What it adds is as many holders at once as there are segments. */
export const segmented = defineStrategy({
  name: 'segmented',
  summary: 'Splits the stock into segments with a toolkit lock on each, and draws across them for the last units.',
  needs: ['lock-nodes'],
  safeUnder: ['one-replica', 'replicas', 'slow-holder'],
  segmented: true,
  create({ store, locksFor }) {
    let turn = 0;

    /** Undefined if others emptied the segment first. */
    const buyFromOne = (sale: Sale, request: Purchase, segment: number): Promise<Outcome | undefined> =>
      whileHolding(
        request,
        (signal) => locksFor(sale).lock(nameOf(sale, segment)).acquire({ signal }),
        async () => {
          const { stock: seen } = await store.read(sale, { segment });
          return seen < request.quantity ? undefined : (await store.settle(sale, [request], { seen, segment }))[0];
        },
      );

    const buyFromAll = (sale: Sale, request: Purchase, segments: number[]): Promise<Outcome> =>
      whileHolding(
        request,
        (signal) =>
          locksFor(sale)
            .multiLock(segments.map((_, segment) => nameOf(sale, segment)))
            .acquire({ signal }),
        () => readThenWrite(store, sale, request),
      );

    return {
      async buy(sale, request) {
        while (!request.signal.aborted) {
          const { stock: seen, segments } = await store.read(sale);
          if (seen < request.quantity) return store.settle(sale, [request], { seen });
          const enough = [...segments.keys()].filter((segment) => segments[segment]! >= request.quantity);
          if (enough.length === 0) return buyFromAll(sale, request, segments);
          const outcome = await buyFromOne(sale, request, enough[turn++ % enough.length]!);
          if (outcome) return outcome;
        }
        return busy;
      },
    };
  },
});
