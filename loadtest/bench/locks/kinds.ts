/** Each tool of the kit beside its plain `lock`, in one process: with one caller, and with a crowd. */
import { Redis } from 'ioredis';
import { createLocks, type Locks } from '../../../services/locks/index.js';
import { against, medians } from '../contest.js';
import type { Rig } from '../rig.js';
import type { BenchRow } from '../row.js';
import { withLockNode } from './lock-node.js';

const RUN_MS = 250;
const CROWD = 1000;

const nothing = (): void => {};
const names = (count: number): string[] => Array.from({ length: count }, (_, n) => `member-${n}`);

/** One whole use of each, such as taking a lock and giving it back. */
function usesOf(locks: Locks): Record<string, () => Promise<unknown>> {
  const { read, write } = locks.readWriteLock('read-write');
  const held = {
    lock: locks.lock('plain'),
    fairLock: locks.fairLock('fair'),
    'read lock': read,
    'write lock': write,
    'semaphore of 10': locks.semaphore('permits', 10),
    'multiLock of 2': locks.multiLock(names(2)),
    'multiLock of 20': locks.multiLock(names(20)),
  };
  let latches = 0;
  return {
    ...Object.fromEntries(Object.entries(held).map(([name, lock]) => [name, () => lock.run(nothing)])),
    async latch() {
      const latch = locks.latch(`latch-${++latches}`);
      await latch.set(1);
      await Promise.all([latch.wait(), latch.countDown()]);
    },
    'cached, a hit': () => locks.cached('page', () => 'text', { ttlMs: 60_000 }),
  };
}

async function usesPerSecond(use: () => Promise<unknown>, callers: number): Promise<number> {
  const startedAt = performance.now();
  let uses = 0;
  const caller = async (): Promise<void> => {
    for (; performance.now() - startedAt < RUN_MS; uses++) await use();
  };
  await Promise.all(Array.from({ length: callers }, caller));
  return (uses * 1000) / (performance.now() - startedAt);
}

export const benchLockKinds = ({ options }: Rig): Promise<BenchRow[]> =>
  withLockNode((url) => timeEach(url, options.rounds));

async function timeEach(url: string, rounds: number): Promise<BenchRow[]> {
  const redis = new Redis(url);
  const locks = createLocks(redis);
  const uses = usesOf(locks);
  const rows: BenchRow[] = [];
  try {
    for (const callers of [1, CROWD]) {
      const contenders = Object.values(uses).map((use) => () => usesPerSecond(use, callers));
      const rates = await medians(contenders, rounds);
      for (const [at, name] of Object.keys(uses).entries()) {
        const figure = `${name}, ${callers === 1 ? 'alone' : `${callers.toLocaleString('en-US')} callers`}`;
        if (at > 0)
          rows.push(against({ bench: 'every-lock', figure, unit: '/s', ours: rates[at]! }, 'lock', rates[0]!));
      }
    }
    return rows;
  } finally {
    await locks.close();
    redis.disconnect();
  }
}
