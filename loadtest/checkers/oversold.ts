import { buyerName, isLive, type History } from '../history/history.js';
import { Finding } from './finding.js';

/** Promise 1: live orders hold no more units than the sale has. */
export function checkOversold({ total, orders }: History): Finding {
  const finding = new Finding();
  let sold = 0;
  for (const order of orders) {
    if (!isLive(order)) continue;
    sold += order.quantity;
    if (sold <= total) continue;
    const excess = Math.min(order.quantity, sold - total);
    finding.add(`Order ${order.order} of ${buyerName(order.buyer)} took unit ${sold} of ${total}.`, excess);
  }
  return finding;
}
