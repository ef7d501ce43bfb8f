import { limits } from '../limits.js';
import type { Database } from '../redis/database.js';
import type { OrderRecord, OrderStatus, Position } from './records.js';
import { defineScript, expectDone } from './script.js';

/** Keeps one sweep to a few milliseconds of Redis's time. */
const HOLDS_PER_SWEEP = 250;

/** An order to change. With `buyer`, it is found only if it is theirs. */
export interface OrderTarget extends Position {
  deadline: number;
  buyer?: string;
}

export interface Confirmation {
  reference?: string;
  revive?: boolean;
}

export interface Cancellation {
  restock?: boolean;
  ifStatus?: OrderStatus;
}

type Found = { order: OrderRecord };

const readOrder = defineScript<Position, Found>('read-order', 'read');
const confirmOrder = defineScript<OrderTarget & Confirmation, Found>('confirm-order', 'write');
const cancelOrder = defineScript<OrderTarget & Cancellation, Found>('cancel-order', 'write');
const extendHold = defineScript<OrderTarget & { seconds: number; maxSeconds: number }, Found>('extend-hold', 'write');
// Nobody is answered from a sweep, and the next primary repeats one that is lost, so it does not WAIT.
const expireHolds = defineScript<{ incarnation: string; count: number }, { idleMs?: number }>('expire-holds', 'read');

/** The life of an order after it was placed. */
export class OrderStore {
  constructor(private readonly database: Database) {}

  async read(id: string, position: Position): Promise<OrderRecord> {
    return expectDone(await readOrder(this.database, id, position)).order;
  }

  async confirm(id: string, target: OrderTarget, confirmation: Confirmation): Promise<OrderRecord> {
    return expectDone(await confirmOrder(this.database, id, { ...target, ...confirmation })).order;
  }

  async cancel(id: string, target: OrderTarget, cancellation: Cancellation): Promise<OrderRecord> {
    return expectDone(await cancelOrder(this.database, id, { ...target, ...cancellation })).order;
  }

  async extend(id: string, target: OrderTarget, seconds: number): Promise<OrderRecord> {
    return expectDone(await extendHold(this.database, id, { ...target, seconds, maxSeconds: limits.holdSeconds }))
      .order;
  }

  /** Expires some holds that are due, and says how long none can be. Undefined if there is no such sale. */
  async expire(id: string, incarnation: string): Promise<number | undefined> {
    return (await expireHolds(this.database, id, { incarnation, count: HOLDS_PER_SWEEP })).idleMs;
  }
}
