/** The stored shapes, as the Lua scripts write them. Times are milliseconds since the epoch, by Redis's clock. */

export interface Counters {
  stock: number;
  sold: number;
  total: number;
}

export interface Lab {
  workMs: number;
  leaseMs: number;
  retryMs: number;
  segments: number;
}

export interface SaleSettings {
  strategy: string;
  open: boolean;
  limitPerBuyer?: number;
  startsAt?: number;
  endsAt?: number;
  holdSeconds?: number;
  lab?: Lab;
}

export interface SaleRecord extends SaleSettings, Counters {
  /** Tells this sale from others that had or will have its id. */
  incarnation: string;
  /** A digest of the settings that it was created with. */
  fingerprint: string;
  createdAt: number;
  paused: boolean;
  edgeCached: boolean;
  held: number;
  /** The number of the latest order, or 0. */
  lastOrder: number;
  variants?: (Counters & { name: string })[];
  segments?: number[];
  lastEvent: number;
  /** Grows whenever stock falls other than by a purchase. */
  revision: number;
}

export type SaleState = 'not_started' | 'on_sale' | 'paused' | 'sold_out' | 'ended';

export interface SaleReading {
  sale: SaleRecord;
  state: SaleState;
}

export type OrderStatus = 'held' | 'confirmed' | 'cancelled' | 'expired';

export interface OrderState {
  status: OrderStatus;
  expiresAt?: number;
  reference?: string;
}

/** `buyer` and `variant` are empty where there is none. */
export interface OrderRecord extends OrderState {
  /** The number of the event that placed it. */
  number: number;
  buyer: string;
  quantity: number;
  variant: string;
  createdAt: number;
}

export type SaleChanges = { paused?: boolean } & { [Field in 'limitPerBuyer' | 'startsAt' | 'endsAt']?: number | null };

export type EventRecord =
  | { type: 'created'; quantity: number; variants?: SaleRecord['variants'] }
  | { type: 'changed'; changes: SaleChanges }
  | { type: 'restocked'; quantity: number; variant: string }
  | ({ type: 'ordered' } & OrderRecord)
  | ({ type: 'confirmed' | 'extended' | 'cancelled' | 'expired'; was: OrderStatus; restock?: boolean } & OrderState &
      Pick<OrderRecord, 'number' | 'quantity' | 'variant'>);

/** An order as it was placed. */
export function newOrder(
  { holdSeconds }: { holdSeconds?: number },
  number: number,
  createdAt: number,
  { buyer, quantity, variant }: Pick<OrderRecord, 'buyer' | 'quantity' | 'variant'>,
): OrderRecord {
  const expiresAt = holdSeconds && createdAt + holdSeconds * 1000;
  return { number, buyer, quantity, variant, createdAt, status: holdSeconds ? 'held' : 'confirmed', expiresAt };
}

/** Order ids, event ids and cursors are all a place in one sale's log. */
export interface Position {
  incarnation: string;
  number: number;
}

export function formatPosition(incarnation: string, number: number): string {
  return `${incarnation}-${number}`;
}

export function parsePosition(text: string): Position | undefined {
  const [, incarnation, number] = /^([0-9a-f]{12})-(0|[1-9]\d{0,12})$/.exec(text) ?? [];
  return incarnation ? { incarnation, number: Number(number) } : undefined;
}
