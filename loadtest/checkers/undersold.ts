import { buyerName, isLive, liveUnits, type Attempt, type History } from '../history/history.js';
import { NumberMap } from '../history/number-map.js';
import { Finding } from './finding.js';

/** For this long after a cancel, a buyer may still be told `sold_out`. */
const cancelGraceMs = 2000;

/** Promise 5: nobody who could have had a unit is told `sold_out` while one remains. */
export function checkUndersold(history: History): Finding {
  const finding = new Finding();
  const left = history.total - liveUnits(history.orders);
  const turnedAway = left > 0 ? lastTurnedAway(history) : undefined;
  if (!turnedAway) return finding;

  const stranded = left - unitsReturnedAfter(turnedAway.sentMs - cancelGraceMs, history);
  if (stranded > 0) finding.add(`${buyerName(turnedAway.buyer)} was told sold_out with ${stranded} left.`, stranded);
  return finding;
}

function lastTurnedAway({ attempts, orders, limitPerBuyer }: History): Attempt | undefined {
  const owned = new NumberMap();
  if (limitPerBuyer !== null) {
    for (const order of orders) if (isLive(order)) owned.add(order.buyer, order.quantity);
  }
  let last: Attempt | undefined;
  for (const attempt of attempts) {
    if (attempt.outcome !== 'refused' || attempt.code !== 'sold_out') continue;
    const couldBuy = (owned.get(attempt.buyer) ?? 0) < (limitPerBuyer ?? Infinity);
    if (couldBuy && attempt.sentMs >= (last?.sentMs ?? -Infinity)) last = attempt;
  }
  return last;
}

/** Units that came back, less those known to have come back before `sinceMs`. */
function unitsReturnedAfter(sinceMs: number, { attempts, orders }: History): number {
  let units = 0;
  for (const order of orders) if (!isLive(order)) units += order.quantity;
  for (const { closedAs, closedMs = Infinity, quantity } of attempts) {
    if (closedAs === 'cancelled' && closedMs < sinceMs) units -= quantity;
  }
  return Math.max(0, units);
}
