import { defineStrategy } from '../strategy.js';
import { readThenWrite } from './support/steps.js';

/** Oversells as soon as two requests overlap: both read the last unit before either has written. */
export const none = defineStrategy({
  name: 'none',
  summary: 'Reads the stock, checks it, writes.',
  safeUnder: [],
  create: ({ store }) => ({ buy: (sale, request) => readThenWrite(store, sale, request) }),
});
