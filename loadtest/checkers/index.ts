import type { History } from '../history/history.js';
import type { Check } from '../results.js';
import { checkDuplicates } from './duplicates.js';
import type { Finding } from './finding.js';
import { checkLost } from './lost.js';
import { checkOversold } from './oversold.js';
import { checkUndersold } from './undersold.js';

/** Pure functions of what the clients saw and of the final order list. None trusts the service's own counters. */
export const checkers: Record<Check, (history: History) => Finding> = {
  oversold: checkOversold,
  undersold: checkUndersold,
  duplicates: checkDuplicates,
  lost: checkLost,
};
