import { EXTRAS, type Extra } from '../infra/cluster.js';
import { pick } from './names.js';
import type { Condition } from './results.js';

/** What the lab needs to know of an entry in the strategy registry. */
export interface StrategyInfo {
  name: string;
  summary: string;
  needs?: readonly string[];
  safeUnder: readonly Condition[];
}

/** The servers beyond Redis that these strategies need. */
export const extrasFor = (strategies: StrategyInfo[]): Extra[] =>
  EXTRAS.filter((extra) => strategies.some(({ needs }) => needs?.includes(extra)));

export const pickStrategies = (names: string[], registry: StrategyInfo[]): StrategyInfo[] =>
  pick('strategy', names, registry);
