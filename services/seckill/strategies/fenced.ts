import { defineStrategy } from '../strategy.js';
import { doubleChecked, readThenWrite, whileHolding } from './support/steps.js';

/** Loses its lock as `watchdog` does, but the store notices: a holder whose successor has read is answered `busy`. */
export const fenced = defineStrategy({
  name: 'fenced',
  summary: "As watchdog, but the read registers the lock's fence and the write refuses a lower one.",
  needs: ['lock-nodes'],
  safeUnder: ['one-replica', 'replicas', 'slow-holder', 'frozen-holder', 'lost-lock'],
  create: ({ store, locksFor }) => ({
    buy: doubleChecked(store, (sale, request) =>
      whileHolding(
        request,
        (signal) => locksFor(sale).lock(sale.key).acquire({ signal }),
        ({ fence }) => readThenWrite(store, sale, request, fence),
      ),
    ),
  }),
});
