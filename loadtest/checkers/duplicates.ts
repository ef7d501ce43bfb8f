import { buyerName, isLive, type History } from '../history/history.js';
import { NumberMap } from '../history/number-map.js';
import { Finding } from './finding.js';

type Suspect = [order: number, buyer: number, why: string];

/** Promises 3 and 4: only a request that won has an order, a key has one at most, and no buyer passes the limit. */
export function checkDuplicates(history: History): Finding {
  const finding = new Finding();
  const counted = new Set<number>();
  for (const search of [unaccountedFor, secondForKey, beyondLimit]) {
    for (const [order, buyer, why] of search(history)) {
      if (!counted.has(order)) finding.add(`Order ${order} of ${buyerName(buyer)} ${why}.`);
      counted.add(order);
    }
  }
  return finding;
}

function* unaccountedFor({ attempts, orders }: History): Generator<Suspect> {
  const unclaimed = new NumberMap();
  for (const { order, buyer } of orders) {
    if (unclaimed.get(order) !== undefined) yield [order, buyer, 'is listed twice'];
    unclaimed.set(order, buyer);
  }

  const unknowns = new NumberMap();
  for (const { outcome, order, buyer } of attempts) {
    if (outcome === 'unknown') unknowns.add(buyer, 1);
    if (outcome === 'won' && order !== undefined && unclaimed.get(order) === buyer) unclaimed.set(order, undefined);
  }

  // Each unknown attempt may have bought once.
  for (const { order, buyer } of orders) {
    if (unclaimed.get(order) === undefined) continue;
    if (unknowns.add(buyer, -1) < 0) yield [order, buyer, 'belongs to no request that won'];
  }
}

function* secondForKey({ attempts }: History): Generator<Suspect> {
  const firstOrders = new NumberMap();
  for (const { key, order, buyer } of attempts) {
    if (key === undefined || order === undefined) continue;
    const first = firstOrders.get(key);
    if (first === undefined) firstOrders.set(key, order);
    else if (first !== order) yield [order, buyer, `has the same key as order ${first}`];
  }
}

function* beyondLimit({ orders, limitPerBuyer }: History): Generator<Suspect> {
  if (limitPerBuyer === null) return;
  const owned = new NumberMap();
  for (const order of orders) {
    if (!isLive(order)) continue;
    const units = owned.add(order.buyer, order.quantity);
    if (units > limitPerBuyer) yield [order.order, order.buyer, `is beyond the limit of ${limitPerBuyer}`];
  }
}
