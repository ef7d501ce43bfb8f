import { ownBuyer, type Scenario } from './scenario.js';

/** Sends no keys, so that it meets nginx's cache. The order list settles its unknowns. */
export const rush: Scenario = {
  name: 'rush',
  summary: 'Many buyers go for a few units at once.',
  size: ({ stock = 25 }) => ({ stock, requests: Math.max(300, stock * 3), connections: 50 }),
  rounds: 3,
  maxRounds: 40,
  replicas: [1, 2],
  limitPerBuyer: null,
  intent: ownBuyer,
  control: 'none',
};
