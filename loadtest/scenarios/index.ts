import { drain } from './drain.js';
import { repeatBuyer } from './repeat-buyer.js';
import { retryStorm } from './retry-storm.js';
import { rush } from './rush.js';
import type { Scenario } from './scenario.js';
import { slowHolder } from './slow-holder.js';
import { soldOutTail } from './sold-out-tail.js';

export const scenarios: Scenario[] = [rush, drain, repeatBuyer, retryStorm, soldOutTail, slowHolder];
