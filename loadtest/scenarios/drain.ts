import { ownBuyerAndKey, type Scenario } from './scenario.js';

export const drain: Scenario = {
  name: 'drain',
  summary: 'There is a unit for every request, so the rate is that of real orders.',
  size: ({ stock, requests = stock ?? 1000 }) => ({ stock: requests, requests, connections: 50 }),
  rounds: 1,
  replicas: [2],
  limitPerBuyer: 1,
  intent: ownBuyerAndKey,
};
