import { defineStrategy } from '../strategy.js';
import { localQueues } from './support/local-queues.js';
import { readThenWrite, whileHolding } from './support/steps.js';

/** Right until the day you add a replica: each process has a mutex of its own. */
export const localMutex = defineStrategy({
  name: 'local-mutex',
  summary: 'Reads and writes under a mutex in the process.',
  safeUnder: ['one-replica'],
  create({ store }) {
    const mutex = localQueues(1);
    return {
      buy: (sale, request) =>
        whileHolding(
          request,
          (signal) => mutex(sale, signal),
          () => readThenWrite(store, sale, request),
        ),
    };
  },
});
