import { defineStrategy } from '../strategy.js';
import { doubleChecked, readThenWrite, whileHolding } from './support/steps.js';

/** Has no lease to outlast, so a frozen holder is safe. The price: the sale stands still until that holder wakes or dies. */
export const postgresRowLock = defineStrategy({
  name: 'postgres-row-lock',
  summary: "Reads and writes under SELECT ... FOR UPDATE on the sale's row.",
  needs: ['postgres'],
  safeUnder: ['one-replica', 'replicas', 'slow-holder', 'frozen-holder', 'lost-lock'],
  async create({ store, postgresUrl }) {
    const { RowLocks } = await import('./support/row-locks.js');
    const rows = new RowLocks(postgresUrl);
    return {
      buy: doubleChecked(store, (sale, request) =>
        whileHolding(
          request,
          (signal) => rows.acquire(sale, signal),
          () => readThenWrite(store, sale, request),
        ),
      ),
      close: () => rows.close(),
    };
  },
});
