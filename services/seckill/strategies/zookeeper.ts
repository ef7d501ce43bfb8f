import { defineStrategy } from '../strategy.js';
import { doubleChecked, readThenWrite, whileHolding } from './support/steps.js';

/** Holds for as long as its session lives. A frozen process loses the session, and writes when it wakes. */
export const zookeeper = defineStrategy({
  name: 'zookeeper',
  summary: 'Ephemeral sequential nodes, each waiter watching the one before.',
  needs: ['zookeeper'],
  safeUnder: ['one-replica', 'replicas', 'slow-holder', 'lost-lock'],
  async create({ store, zookeeperUrl }) {
    const { ZooKeeperLocks } = await import('./support/zookeeper-locks.js');
    const locks = new ZooKeeperLocks(zookeeperUrl);
    return {
      buy: doubleChecked(store, (sale, request) =>
        whileHolding(
          request,
          (signal) => locks.acquire(sale, request.id, signal),
          () => readThenWrite(store, sale, request),
        ),
      ),
      close: () => locks.close(),
    };
  },
});
