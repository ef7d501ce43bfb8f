import type { StrategyDefinition } from '../strategy.js';
import { atomic } from './atomic.js';
import { batched } from './batched.js';
import { fairLock } from './fair-lock.js';
import { fenced } from './fenced.js';
import { localMutex } from './local-mutex.js';
import { luaRelease } from './lua-release.js';
import { none } from './none.js';
import { optimistic } from './optimistic.js';
import { postgresRowLock } from './postgres-row-lock.js';
import { redlock } from './redlock.js';
import { segmented } from './segmented.js';
import { setnxDoubleCheck } from './setnx-double-check.js';
import { setnx } from './setnx.js';
import { watchdog } from './watchdog.js';
import { zookeeper } from './zookeeper.js';

export const defaultStrategy = batched;

/** The registry, from the least safe to the most. The API, the report and the docs follow it. */
export const strategies: StrategyDefinition[] = [
  none,
  localMutex,
  setnx,
  setnxDoubleCheck,
  luaRelease,
  redlock,
  watchdog,
  fairLock,
  segmented,
  zookeeper,
  postgresRowLock,
  fenced,
  optimistic,
  atomic,
  batched,
];
