import { defineStrategy } from '../strategy.js';
import { deleteWhoeverHolds, underSetnx } from './support/setnx-lock.js';

/**
 * Safe only while a holder finishes inside its lease: after that, a second buyer reads the same stock, and the late
 * holder goes on to delete that buyer's lock. Every request queues, even long after the last unit has gone.
 */
export const setnx = defineStrategy({
  name: 'setnx',
  summary: 'Polls for SET NX PX, and releases with a plain DEL.',
  needs: ['lock-nodes'],
  safeUnder: ['one-replica', 'replicas'],
  create: (deps) => ({ buy: underSetnx(deps, deleteWhoeverHolds) }),
});
