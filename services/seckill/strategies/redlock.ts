import type { Lock } from 'redlock';
import { fault } from '../errors.js';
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
    // The package never settles a tied vote, so of an even number of nodes one is left out.
    const nodes = lockNodes.slice(0, lockNodes.length - 1 + (lockNodes.length % 2));
    // Its own retries count the lease from the first try and keep partial grants, so the loop is ours.
    const quorum = new Redlock(nodes, { retryCount: 0 });

    async function tryOnce(name: string, leaseMs: number): Promise<Lock | null> {
      const up = nodes.filter(({ status }) => status === 'ready');
      if (up.length < nodes.length / 2) throw fault('unavailable', new Error('Most lock nodes are down'));
      // A failed vote costs every node two scripts. Without this glance, a crowd of waiters starves the holder.
      if (await up[0]!.exists(name).catch(() => 0)) return null;
      return quorum.acquire([name], leaseMs).catch(() => null);
    }

    async function acquire(sale: Sale, signal: AbortSignal): Promise<Held> {
      const { leaseMs } = sale.lab;
      let lock = await poll(sale, signal, () => tryOnce(lockName(sale), leaseMs));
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
