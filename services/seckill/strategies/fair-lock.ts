import { defineStrategy } from '../strategy.js';
import { doubleChecked, readThenWrite, whileHolding } from './support/steps.js';

/** Fails as `watchdog` does. What it adds is order: buyers are served as they came, whichever replica has them. */
export const fairLock = defineStrategy({
  name: 'fair-lock',
  summary: "The toolkit's fair lock: first come, first served, across replicas.",
  needs: ['lock-nodes'],
  safeUnder: ['one-replica', 'replicas', 'slow-holder'],
  create: ({ store, locksFor }) => ({
    buy: doubleChecked(store, (sale, request) =>
      whileHolding(
        request,
        (signal) => locksFor(sale).fairLock(sale.key).acquire({ signal }),
        () => readThenWrite(store, sale, request),
      ),
    ),
  }),
});
