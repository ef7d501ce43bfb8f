// Another process that uses the toolkit, and prints what happens to it, one JSON line each.
import { Redis } from 'ioredis';
import { createLocks } from 'seckill/locks';
import { KINDS } from './kinds.js';

const { url, role, kinds, count, ...options } = JSON.parse(process.env.ACTOR);
const redis = new Redis(url);
const locks = createLocks(redis, options);
const say = (event, details) => console.log(JSON.stringify({ event, ...details }));
const forEachKind = (act) => Promise.all(kinds.map((kind) => act(KINDS[kind](locks, kind), kind)));

const roles = {
  /** Holds a lock of each kind, named after it, until it loses them. */
  hold: () =>
    forEachKind(async (lock, kind) => {
      const work = ({ fence, signal }) => {
        say('held', { kind, fence });
        return new Promise((resolve) => signal.addEventListener('abort', resolve));
      };
      await lock.run(work).catch((error) => say('lost', { kind, error: error.name }));
    }),

  wait: () => forEachKind((lock) => Promise.all(Array.from({ length: count }, () => lock.acquire()))),

  load: () => locks.cached('key', () => new Promise(() => say('loading')), { ttlMs: 60_000 }),

  /** Adds to a counter with a read and a write, which only the lock keeps together. */
  async count() {
    const add = async (kind) => {
      const key = `${options.prefix}${kind}`;
      await redis.set(key, Number(await redis.get(key)) + 1);
    };
    await forEachKind((lock, kind) => Promise.all(Array.from({ length: count }, () => lock.run(() => add(kind)))));
    say('counted');
  },

  /** Closes in the middle of everything, and must then end by itself. */
  async close() {
    const long = { waitMs: 600_000, signal: new AbortController().signal };
    await locks.latch('latch').set(1);
    const waits = [locks.latch('latch').wait(long)];
    await forEachKind(async (lock) => {
      await lock.acquire();
      waits.push(lock.acquire(long), lock.acquire({ ...long, leaseMs: 600_000 }));
      await lock.acquire({ waitMs: 100 }).catch(() => {});
    });
    const ended = Promise.allSettled(waits);
    await locks.close();
    await redis.quit();
    say('closed', { errors: [...new Set((await ended).map(({ reason }) => reason.name))] });
  },
};

await roles[role]();
