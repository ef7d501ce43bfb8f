import { conditions, defineStrategy } from '../strategy.js';

/** Has no gap between its read and its write, so there is nothing for a lock to guard. */
export const atomic = defineStrategy({
  name: 'atomic',
  summary: 'No lock: one script call for each request checks and writes.',
  safeUnder: [...conditions],
  create: ({ store }) => ({ buy: (sale, request) => store.settle(sale, [request]) }),
});
