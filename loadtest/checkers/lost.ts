import { buyerName, type History } from '../history/history.js';
import { NumberMap } from '../history/number-map.js';
import { Finding } from './finding.js';

/** Promise 2: every acknowledged order, confirmation and cancellation is still there once the faults have healed. */
export function checkLost({ attempts, orders }: History): Finding {
  // A lost order's number is given out again, so an order counts as listed only under the same buyer.
  const buyers = new NumberMap();
  for (const { order, buyer } of orders) buyers.set(order, buyer);

  const finding = new Finding();
  const named = new Set<string>();
  const closed = new Map<number, string>();
  for (const { outcome, order, buyer, closedAs } of attempts) {
    // An unknown attempt may or may not have bought, so its absence proves nothing.
    if (outcome !== 'won' || order === undefined) continue;
    if (buyers.get(order) === buyer) {
      if (closedAs) closed.set(order, closedAs);
      continue;
    }
    const detail = `Order ${order} of ${buyerName(buyer)} was acknowledged, and is gone.`;
    if (!named.has(detail)) finding.add(detail);
    named.add(detail);
  }

  for (const { order, buyer, status } of orders) {
    const acknowledged = closed.get(order) ?? status;
    if (acknowledged !== status)
      finding.add(`Order ${order} of ${buyerName(buyer)} was ${acknowledged}, and is ${status}.`);
  }
  return finding;
}
