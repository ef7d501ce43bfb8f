import type { Attempt, Order } from './history.js';
import { PackedList } from './packed-list.js';

export const attemptList = (): PackedList<Attempt> =>
  new PackedList<Attempt>({
    buyer: 'number',
    key: 'number',
    quantity: 'number',
    outcome: 'word',
    code: 'word',
    order: 'number',
    sentMs: 'number',
    closedAs: 'word',
    closedMs: 'number',
  });

export const orderList = (): PackedList<Order> =>
  new PackedList<Order>({ order: 'number', buyer: 'number', quantity: 'number', status: 'word' });
