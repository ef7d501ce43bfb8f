import type { StrategyInfo } from '../strategies.js';

/** The control of `failover`: not a strategy of the service, but one run on replicas with a promise turned off. */
export const withoutWait = {
  name: 'batched-no-wait',
  summary: 'batched with WAIT turned off, so that it acknowledges orders which only the primary has.',
  safeUnder: [],
  strategy: 'batched',
  env: { SECKILL_REDIS_WAIT: 'false' },
} satisfies StrategyInfo & { strategy: string; env: Record<string, string> };
