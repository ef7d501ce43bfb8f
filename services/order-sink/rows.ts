import type { FeedEvent, SaleKey } from './feed.js';

/** PostgreSQL takes neither NUL nor half of a surrogate pair, and one such row would stall its sale for good. */
const storable = (text: string | null | undefined) => text?.replace(/[\0\p{Surrogate}]/gu, '\ufffd');

/** Folds a page into one row for each order: those that it places, and earlier ones that it changes. */
export function rowsOf({ id, incarnation }: SaleKey, events: FeedEvent[]): { placed: object[]; changed: object[] } {
  const placed = new Map<string, object>();
  const changed = new Map<string, object>();
  for (const event of events) {
    if (event.orderId === undefined) continue;
    const row = {
      sale_id: id,
      incarnation,
      order_id: event.orderId,
      quantity: event.quantity,
      variant: event.variant,
      status: event.status,
      reference: storable(event.reference),
      expires_at: event.expiresAt,
      updated_at: event.at,
    };
    const earlier = placed.get(event.orderId);
    if (event.type === 'ordered')
      placed.set(event.orderId, Object.assign(row, { buyer: storable(event.buyer), created_at: event.at }));
    else if (earlier) Object.assign(earlier, row);
    else changed.set(event.orderId, row);
  }
  return { placed: [...placed.values()], changed: [...changed.values()] };
}
