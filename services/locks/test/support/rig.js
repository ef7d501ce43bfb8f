import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import * as ioredis6 from 'ioredis';
import * as ioredis5 from 'ioredis5';
import { createLocks } from 'seckill/locks';
import { startRedis } from '#dist/infra/native/redis.js';
import { ask } from '#dist/infra/redis/admin.js';
import { waitFor } from '../../../../test-support/wait-for.js';
import { startProxy } from './proxy.js';

/** Under the 2 s at which a waiter renews its place, so that only a message or a timer can have woken it. */
export const PROMPT_MS = 1500;

export const FAIL_FAST = { enableOfflineQueue: false, maxRetriesPerRequest: 0, socketTimeout: 1800 };

export async function serverFor(t, mode = 'single') {
  const server = await startRedis(mode);
  t.teardown(() => server.stop());
  // Nothing here restarts a node, and a busy disk would eat into short leases.
  await Promise.all(server.processes('data').map(({ url }) => ask(url, 'CONFIG', 'SET', 'appendfsync', 'no')));
  return server;
}

function connect({ mode, seeds, password, sentinelName }, { version, ...options }) {
  const { Redis, Cluster } = version === 5 ? ioredis5 : ioredis6;
  if (mode === 'cluster') return new Cluster(seeds, { ...options, redisOptions: { password } });
  const where = mode === 'single' ? seeds[0] : { sentinels: seeds, name: sentinelName, sentinelPassword: password };
  return new Redis({ ...where, password, retryStrategy: () => 20, ...options });
}

/** One test's clients, under a prefix of its own. They are closed when it ends. */
export function rig(t, server, defaults = {}) {
  const prefix = `${randomUUID()}:`;
  const closers = [];
  t.teardown(async () => {
    for (const close of closers.reverse()) await close();
  });

  async function client(options = {}) {
    const redis = connect(server, { ...defaults, ...options }).on('error', () => {});
    closers.push(() => redis.disconnect());
    await once(redis, 'ready');
    return redis;
  }

  /** A `createLocks` on a connection of its own, as another process would have. */
  async function locks(options = {}, clientOptions = {}) {
    const redis = await client(clientOptions);
    const made = createLocks(redis, { prefix, ...options });
    closers.push(() => made.close());
    return Object.assign(made, { redis });
  }

  async function locksBehindProxy(options, clientOptions) {
    const proxy = await startProxy(server.seeds[0].port);
    closers.push(() => proxy.close());
    return Object.assign(await locks(options, { port: proxy.port, ...clientOptions }), { proxy });
  }

  let admin;
  /** Until `count` tickets have a place in Redis's queue for the lock or semaphore `name`. */
  async function queued(name, count) {
    const redis = await (admin ??= client({ stringNumbers: false }));
    const sizeOf = (kind) => redis.zcard(`${prefix}{${kind}:${name}}:queue`);
    await waitFor(`${count} in the queue`, async () => (await sizeOf('lock')) + (await sizeOf('semaphore')) === count);
  }

  /** Until `count` connections listen on the channel of a lock, latch or cached key. Not for a Cluster. */
  async function listening(kind, name, count = 1) {
    const redis = await (admin ??= client({ stringNumbers: false }));
    const channel = `${prefix}{${kind}:${name}}`;
    await waitFor(`${count} to listen`, async () => (await redis.pubsub('NUMSUB', channel))[1] === count);
  }

  return { prefix, client, locks, locksBehindProxy, queued, listening };
}

/** Fails unless `promise` settles within `limitMs`. */
export function within(limitMs, promise) {
  let timer;
  const late = new Promise((_, reject) => {
    timer = setTimeout(() => reject(new Error(`not settled within ${limitMs} ms`)), limitMs);
  });
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}

export const promptly = (promise) => within(PROMPT_MS, promise);

export const aborted = (signal) => waitFor('the signal to abort', () => signal.aborted);

/** Resolves to the error that `promise` rejects with. */
export const errorOf = (promise) =>
  promise.then(
    () => Promise.reject(new Error('expected a rejection')),
    (error) => error,
  );

/** A promise with its `resolve`, to hold one side of a race at a known step. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { opened, open };
}

export const blockEventLoop = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

/** A busy process reads a reply before it runs a timer that is overdue. Timers run in order, so this one is behind those. */
export const overdueTimers = () => new Promise((resolve) => setTimeout(resolve));

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
