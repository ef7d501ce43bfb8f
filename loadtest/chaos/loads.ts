/** The two loads that faults strike. Each begins the selling, waits for the fault to heal, and sells out. */
import type { Site } from '../round.js';
import type { Crowd } from './crowd.js';
import type { Watch } from './watch.js';

export interface Stage {
  site: Site;
  sale: string;
  stock: number;
  connections: number;
  /** A flow goes on until it has sent this many. */
  requests: number;
  crowd: Crowd;
  watch: Watch;
  /** Waits for its cue in the trace, strikes, and heals. */
  fault: (sendRivals: () => void) => Promise<void>;
}

export const plentyOfStock = 100_000_000;
const recoveryMs = 30_000;

/** Resolves with the sale's total, which it lowers to bring the end near. */
export async function flow({ site, sale, stock, connections, requests, crowd, watch, fault }: Stage): Promise<number> {
  const plenty = stock === plentyOfStock;
  const stop = new AbortController();
  const buying = crowd.keepBuying(connections, plenty, stop.signal);
  try {
    await fault(() => {});
    if (!(await watch.seesFreshAnswers(recoveryMs))) throw new Error('selling did not resume');
    while (plenty && crowd.sent < requests && (await watch.seesFreshAnswers(recoveryMs)));
  } finally {
    watch.stopTimingStall();
    stop.abort();
    await buying;
  }

  // If the fault left the counter wrong by one unit, selling what it shows makes that an oversell or a stranded unit.
  const left = await site.operator.stock(sale);
  const withdrawn = Math.max(0, left - Math.ceil(connections / 2));
  if (withdrawn > 0) await site.operator.withdraw(sale, withdrawn);
  await crowd.buyOnce(connections + 1);
  return stock - withdrawn;
}

/** Rivals come only once the fault has struck, so that none is queued on the holder's replica and stopped with it. */
export async function lastUnit({ stock, connections, crowd, watch, fault }: Stage): Promise<number> {
  const buying = [crowd.buyOnce(1)];
  try {
    await fault(() => void buying.push(crowd.buyOnce(connections)));
    await watch.sees(() => watch.answers > 0, recoveryMs);
  } finally {
    watch.stopTimingStall();
    await Promise.all(buying);
  }
  return stock;
}
