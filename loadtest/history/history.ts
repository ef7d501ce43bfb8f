/** What the checkers judge. Buyers, keys and orders are known by number, so that millions of them stay small. */

export interface Intent {
  buyer: number;
  /** Requests that share a key are copies of one purchase. No two buyers use the same key. */
  key?: number;
  quantity: number;
}

/** One request, from its first send to its last reply. */
export interface Attempt extends Intent {
  outcome: 'won' | 'refused' | 'unknown';
  /** Of the last reply, unless it won. */
  code?: string;
  order?: number;
  /** When it was last sent. */
  sentMs: number;
  /** The confirmation or cancellation that the service acknowledged for its order, and when. */
  closedAs?: 'confirmed' | 'cancelled';
  closedMs?: number;
}

export interface Order {
  order: number;
  buyer: number;
  quantity: number;
  status: string;
}

export interface History {
  total: number;
  limitPerBuyer: number | null;
  attempts: Iterable<Attempt>;
  /** The order list, read after every fault has healed. */
  orders: Iterable<Order>;
}

export const isLive = ({ status }: Order): boolean => status === 'held' || status === 'confirmed';

export function liveUnits(orders: Iterable<Order>): number {
  let units = 0;
  for (const order of orders) if (isLive(order)) units += order.quantity;
  return units;
}

export const buyerName = (buyer: number): string => `buyer-${buyer}`;

/** The number that ends a buyer's name or an order's id; -1 for one that the lab never made. */
export const numberOf = (name: string | null): number => Number(/-(\d+)$/.exec(name ?? '')?.[1] ?? -1);
