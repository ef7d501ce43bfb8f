import type { Redis } from 'ioredis';
import { Mutex } from 'redis-semaphore';
import Redlock from 'redlock';
import { createLocks } from '../../../services/locks/index.js';

interface Held {
  release: () => Promise<unknown>;
}

const LEASE_MS = 30_000;

/** Makes one waiter's way to take the lock `name`. */
type Contender = (name: string, retryMs: number) => () => Promise<Held>;

export type Library = 'seckill' | 'redlock' | 'redis-semaphore';

/** Each library by its cheapest calls, on one Redis, with the same lease, and waiting for as long as it takes. */
export function contendersOn(redis: Redis): Record<Library, Contender> {
  const locks = createLocks(redis, { watchdogMs: LEASE_MS });
  return {
    seckill(name) {
      const lock = locks.lock(name);
      return () => lock.acquire();
    },
    redlock(name, retryMs) {
      const redlock = new Redlock([redis], { retryCount: -1, retryDelay: retryMs, retryJitter: 0 });
      return () => redlock.acquire([name], LEASE_MS);
    },
    'redis-semaphore'(name, retryMs) {
      const mutex = new Mutex(redis, name, { lockTimeout: LEASE_MS, acquireTimeout: Infinity, retryInterval: retryMs });
      return () => mutex.acquire().then(() => mutex);
    },
  };
}
