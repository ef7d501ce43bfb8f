import { defineStrategy, type Sale } from '../strategy.js';
import { doubleChecked, lockName, poll, readThenWrite, whileHolding, type Held } from './support/steps.js';

/** Outlives a slow holder and the loss of a node. A frozen holder extends nothing, and writes when it wakes. */
export const redlock = defineStrategy({
  name: 'redlock',
  summary: 'The redlock package: a majority of independent nodes, with the lease extended during the work.',
  needs: ['lock-nodes'],
  safeUnder: ['one-replica', 'replicas', 'slow-holder', 'lost-lock'],
  async create({ store, lockNodes }) {
    const { default: Redlock } = await import('redlock');
    // The package's own retries count the lease from the first try and keep partial grants, so the loop is ours.
    const quorum = new Redlock(lockNodes, { retryCount: 0 });

    async function acquire(sale: Sale, signal: AbortSignal): Promise<Held> {
      const { leaseMs } = sale.lab;
      let lock = await poll(sale, signal, () => quorum.acquire([lockName(sale)], leaseMs).catch(() => null));
      // `using` would extend for us, but refuses a lease that is not 100 ms longer than its margin.
      const extend = async (): Promise<void> => void (lock = await lock.extend(leaseMs));
      const timer = setInterval(() => void extend().catch(() => {}), leaseMs / 3);
      return {
        release() {
          clearInterval(timer);
          return lock.release();
        },
      };
    }

    return {
      buy: doubleChecked(store, (sale, request) =>
        whileHolding(
          request,
          (signal) => acquire(sale, signal),
          () => readThenWrite(store, sale, request),
        ),
      ),
    };
  },
});
