import type { Scenario } from './scenario.js';

const copies = 5;

/** The sale has no limit for a buyer, so only the key stands between a copy and a second order. */
export const retryStorm: Scenario = {
  name: 'retry-storm',
  summary: 'Each purchase is sent five times at once, with one key.',
  size: () => ({ stock: 45, requests: 300, connections: 50 }),
  rounds: 2,
  replicas: [2],
  limitPerBuyer: null,
  intent(index) {
    const purchase = Math.floor(index / copies);
    return { buyer: purchase, key: purchase, quantity: 1 };
  },
};
