import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '../infra/cluster.js';
import { until } from '../infra/until.js';
import { nowMs } from './clock.js';
import { liveUnits } from './history/history.js';
import { settleByOrders } from './history/settle-by-orders.js';
import type { Round } from './judging/tally.js';
import { Buyers, type BuyersOptions } from './load/buyers.js';
import type { Operator, SaleSettings } from './operator.js';
import { followProblems } from './trace/problems.js';
import { RaceFinder } from './trace/race-finder.js';
import { followTrace } from './trace/trace.js';

/** A running cluster, and the operator's way into it. */
export interface Site {
  cluster: Cluster;
  operator: Operator;
}

/** What the load, and any fault, add to a round. `total` is for a load that changed the sale's. */
export type Played = Pick<Round, 'unjudged' | 'violation' | 'timeline' | 'stallMs' | 'faults'> & { total?: number };

let salesMade = 0;

/** Opens a fresh sale, lets `play` load it, and gathers what the checkers need. */
export async function playRound(
  { cluster, operator }: Site,
  settings: SaleSettings,
  buyersOptions: Omit<BuyersOptions, 'sale'>,
  play: (sale: string, buyers: Buyers) => Promise<Played | void>,
): Promise<Round> {
  const sale = `round-${++salesMade}`;
  await operator.createSale(sale, settings);
  const races = new RaceFinder();
  const stopFollowing = followTrace(cluster, sale, (step) => races.add(step));
  const buyers = new Buyers({ ...buyersOptions, sale });
  let whyGaveUp = 'the service stopped answering';
  const stopHearing = followProblems(cluster, (problem, isBug) => {
    if (isBug) whyGaveUp = `a replica threw "${problem}"`;
    else if (!buyers.gaveUp) whyGaveUp = `every request failed, and a replica last logged "${problem}"`;
    buyers.gaveUp ||= isBug;
  });
  try {
    const { total = settings.stock, ...played } = (await play(sale, buyers)) ?? {};
    const round: Round = { ...played, total, attempts: buyers.attempts, elapsedMs: buyers.elapsedMs };
    if (buyers.doubtUntilMs > nowMs()) await sleep(buyers.doubtUntilMs - nowMs());
    if (buyers.gaveUp) round.unjudged ??= whyGaveUp;

    const orders = await operator.orders(sale).catch((error: Error) => error);
    if (orders instanceof Error) return { ...round, unjudged: `the order list could not be read: ${orders.message}` };
    if (settings.lab && liveUnits(orders) > total) {
      // Logs travel apart from replies, and a killed replica's last lines never come.
      await until('the trace', () => races.writes >= orders.length, { timeoutMs: 1000 }).catch(() => {});
      round.race = races.find();
    }
    return {
      ...round,
      attempts: settleByOrders(buyers.attempts, orders),
      orders,
      limitPerBuyer: settings.limitPerBuyer,
      foreignReleases: races.foreignReleases,
    };
  } finally {
    stopFollowing();
    stopHearing();
    // This only frees Redis's memory, and its answer waits for nginx's cache to empty: the next round need not.
    operator.deleteSale(sale).catch(() => {});
  }
}
