/** Stored records as the API shows them. */
import type { LogEntry } from '../store/log-store.js';
import {
  formatPosition,
  type OrderRecord,
  type SaleChanges,
  type SaleReading,
  type SaleRecord,
} from '../store/records.js';
import type { Won } from '../strategy.js';

let lastMs: number | undefined;
let lastText: string | undefined;

/** Orders of one batch share their time, and formatting it is most of what a page of them costs. */
export function iso(ms: number | undefined): string | undefined {
  if (ms === undefined) return undefined;
  if (ms !== lastMs) lastText = new Date((lastMs = ms)).toISOString();
  return lastText;
}

function variantsView(variants: SaleRecord['variants']): object | undefined {
  return variants && Object.fromEntries(variants.map(({ name, stock, sold, total }) => [name, { stock, sold, total }]));
}

export function stockView(id: string, { sale, state }: SaleReading): object {
  const { stock, sold, held, total, strategy } = sale;
  const window = { startsAt: iso(sale.startsAt), endsAt: iso(sale.endsAt) };
  return { id, stock, sold, held, total, state, strategy, ...window, variants: variantsView(sale.variants) };
}

export function saleView(id: string, reading: SaleReading): object {
  const { open, limitPerBuyer = null, paused, holdSeconds, lab, createdAt, incarnation } = reading.sale;
  return {
    ...stockView(id, reading),
    open,
    limitPerBuyer,
    paused,
    holdSeconds,
    lab,
    createdAt: iso(createdAt),
    incarnation,
    lastEventId: formatPosition(incarnation, reading.sale.lastEvent),
  };
}

/** Put together by hand, as the one reply whose speed matters. The schemas allow no value here that needs escaping. */
export function purchaseJson(saleId: string, { incarnation, order, stock, sold }: Won): string {
  const { number, quantity, status, expiresAt, variant } = order;
  return (
    `{"orderId":"${formatPosition(incarnation, number)}","saleId":"${saleId}","quantity":${quantity}` +
    `,"status":"${status}","stock":${stock},"sold":${sold}` +
    `${expiresAt ? `,"expiresAt":"${iso(expiresAt)}"` : ''}${variant && `,"variant":"${variant}"`}}`
  );
}

export function orderView(incarnation: string, order: OrderRecord): object {
  return {
    orderId: formatPosition(incarnation, order.number),
    buyer: order.buyer || null,
    quantity: order.quantity,
    status: order.status,
    createdAt: iso(order.createdAt),
    expiresAt: iso(order.expiresAt),
    variant: order.variant || undefined,
    reference: order.reference,
  };
}

function changesView({ paused, limitPerBuyer, startsAt, endsAt }: SaleChanges): object {
  const timeView = (ms?: number | null): unknown => (ms === null ? null : iso(ms));
  return { paused, limitPerBuyer, startsAt: timeView(startsAt), endsAt: timeView(endsAt) };
}

export function eventView(incarnation: string, { number, at, event }: LogEntry): object {
  const id = formatPosition(incarnation, number);
  const { type } = event;
  if (type === 'created')
    return { id, type, at: iso(at), quantity: event.quantity, variants: variantsView(event.variants) };
  if (type === 'changed') return { id, type, at: iso(at), ...changesView(event.changes) };
  if (type === 'restocked')
    return { id, type, at: iso(at), quantity: event.quantity, variant: event.variant || undefined };
  return {
    id,
    type,
    at: iso(at),
    orderId: formatPosition(incarnation, event.number),
    buyer: type === 'ordered' ? event.buyer || null : undefined,
    quantity: event.quantity,
    status: event.status,
    variant: event.variant || undefined,
    expiresAt: iso(event.expiresAt),
    reference: event.reference,
    restock: type === 'cancelled' ? event.restock !== false : undefined,
  };
}
