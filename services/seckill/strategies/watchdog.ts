import { defineStrategy } from '../strategy.js';
import { doubleChecked, readThenWrite, whileHolding } from './support/steps.js';

/** Renews its lease while it works. A frozen process renews nothing, and writes when it wakes. */
export const watchdog = defineStrategy({
  name: 'watchdog',
  summary: "The toolkit's lock: renewed by a watchdog, with waiters woken by a message.",
  needs: ['lock-nodes'],
  safeUnder: ['one-replica', 'replicas', 'slow-holder'],
  create: ({ store, locksFor }) => ({
    buy: doubleChecked(store, (sale, request) =>
      whileHolding(
        request,
        (signal) => locksFor(sale).lock(sale.key).acquire({ signal }),
        () => readThenWrite(store, sale, request),
      ),
    ),
  }),
});
