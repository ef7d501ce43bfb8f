import { Cache } from './cache.js';
import type { Kind } from './claimant.js';
import { CountDownLatch } from './latch.js';
import { OrderedMultiLock } from './multi-lock.js';
import { NamedLock } from './named-lock.js';
import type { RedisClient } from './redis-client.js';
import { MAX_PERMITS, NamedSemaphore } from './semaphore.js';
import { Session } from './session.js';
import type { Locks, LocksOptions } from './types.js';
import { check, checkOptions, keyPrefix, leaseLength, wholeNumber } from './validate.js';

// They share a namespace, so under one name they are one lock.
const PLAIN: Kind = { namespace: 'lock', fair: false, capacity: 0 };
const FAIR: Kind = { namespace: 'lock', fair: true, capacity: 0 };
const READ: Kind = { namespace: 'lock', fair: true, capacity: MAX_PERMITS };

const isClient = (value: unknown) => typeof (value as Partial<RedisClient> | undefined)?.evalsha === 'function';
const isMember = (value: unknown) => typeof value === 'string' || value instanceof NamedLock;
const isMemberList = (value: unknown) => Array.isArray(value) && value.length > 0 && value.every(isMember);

/** Locks on an ioredis client: single, Sentinel or Cluster. The client remains the caller's to close. */
export function createLocks(redis: RedisClient, options: LocksOptions = {}): Locks {
  check('redis', redis, ['an ioredis client', isClient]);
  checkOptions(options, { prefix: keyPrefix, watchdogMs: leaseLength, waitReplicas: wholeNumber(0) });
  const session = new Session(redis, options);
  const cache = new Cache(session);
  const lock = (name: string) => new NamedLock(session, name, PLAIN);
  const fairLock = (name: string) => new NamedLock(session, name, FAIR);

  return {
    lock,
    fairLock,
    readWriteLock: (name) => ({ read: new NamedLock(session, name, READ), write: fairLock(name) }),
    multiLock(members) {
      check('members', members, ['a list of one or more names or single locks', isMemberList]);
      const locks = [...new Set(members)].map((member) =>
        member instanceof NamedLock ? member : lock(member as string),
      );
      return new OrderedMultiLock(session, locks);
    },
    semaphore: (name, permits) => new NamedSemaphore(session, name, permits),
    latch: (name) => new CountDownLatch(session, name),
    cached: (key, load, cacheOptions) => cache.get(key, load, cacheOptions),
    invalidate: (key) => cache.invalidate(key),
    close: () => session.close(),
    [Symbol.asyncDispose]: () => session.close(),
  };
}
