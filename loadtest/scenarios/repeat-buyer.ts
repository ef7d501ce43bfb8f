import type { Scenario } from './scenario.js';

const buyers = 10;

export const repeatBuyer: Scenario = {
  name: 'repeat-buyer',
  summary: 'Ten buyers hammer a limit of one each, with a new key every time.',
  size: () => ({ stock: 100, requests: 300, connections: 50 }),
  rounds: 2,
  replicas: [2],
  limitPerBuyer: 1,
  intent: (index) => ({ buyer: index % buyers, key: index, quantity: 1 }),
};
