import { defineStrategy } from '../strategy.js';
import { deleteWhoeverHolds, underSetnx } from './support/setnx-lock.js';
import { doubleChecked } from './support/steps.js';

/** Fails as `setnx` does. What it mends is speed: once the sale is sold out, nobody queues. */
export const setnxDoubleCheck = defineStrategy({
  name: 'setnx-double-check',
  summary: 'As setnx, but reads the stock first and skips the lock when sold out.',
  needs: ['lock-nodes'],
  safeUnder: ['one-replica', 'replicas'],
  create: (deps) => ({ buy: doubleChecked(deps.store, underSetnx(deps, deleteWhoeverHolds)) }),
});
