import type { Attempt, Order } from './history.js';

/**
 * Settles unknown requests that had no key, and so could not be sent again. Each must have had a buyer of its own,
 * and `orders` must have been read after their deadline.
 */
export function settleByOrders(attempts: Iterable<Attempt>, orders: Iterable<Order>): Iterable<Attempt> {
  const isOpen = ({ outcome, key }: Attempt) => outcome === 'unknown' && key === undefined;
  const bought = new Map<number, number | undefined>();
  for (const attempt of attempts) if (isOpen(attempt)) bought.set(attempt.buyer, undefined);
  for (const { buyer, order } of orders) if (bought.has(buyer)) bought.set(buyer, order);

  return {
    *[Symbol.iterator]() {
      for (const attempt of attempts) {
        const order = bought.get(attempt.buyer);
        if (!isOpen(attempt)) yield attempt;
        else if (order === undefined) yield { ...attempt, outcome: 'refused' };
        else yield { ...attempt, outcome: 'won', code: undefined, order };
      }
    },
  };
}
