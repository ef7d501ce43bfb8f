import { buyerName, isLive, type History } from '../history/history.js';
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
  const unclaimed = new Map<number, number>();
  for (const { order, buyer } of orders) {
    if (unclaimed.has(order)) yield [order, buyer, 'is listed twice'];
    unclaimed.set(order, buyer);
  }

  const unknowns = new Map<number, number>();
  for (const { outcome, order, buyer } of attempts) {
    if (outcome === 'unknown') unknowns.set(buyer, (unknowns.get(buyer) ?? 0) + 1);
    if (outcome === 'won' && order !== undefined && unclaimed.get(order) === buyer) unclaimed.delete(order);
  }

  // Each unknown attempt may have bought once.
  for (const [order, buyer] of unclaimed) {
    const excuses = unknowns.get(buyer) ?? 0;
    if (excuses > 0) unknowns.set(buyer, excuses - 1);
    else yield [order, buyer, 'belongs to no request that won'];
  }
}

function* secondForKey({ attempts }: History): Generator<Suspect> {
  const firstOrders = new Map<number, number>();
  for (const { key, order, buyer } of attempts) {
    if (key === undefined || order === undefined) continue;
    const first = firstOrders.get(key);
    if (first === undefined) firstOrders.set(key, order);
    else if (first !== order) yield [order, buyer, `has the same key as order ${first}`];
  }
}

function* beyondLimit({ orders, limitPerBuyer }: History): Generator<Suspect> {
  if (limitPerBuyer === null) return;
  const owned = new Map<number, number>();
  for (const order of orders) {
    if (!isLive(order)) continue;
    const units = (owned.get(order.buyer) ?? 0) + order.quantity;
    owned.set(order.buyer, units);
    if (units > limitPerBuyer) yield [order.order, order.buyer, `is beyond the limit of ${limitPerBuyer}`];
  }
}
