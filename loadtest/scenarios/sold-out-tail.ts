import { ownBuyer, type Scenario } from './scenario.js';

/** The classic experiment. It runs on two strategies unless told otherwise, as each poller takes seconds. */
export const soldOutTail: Scenario = {
  name: 'sold-out-tail',
  summary: 'Nearly every buyer comes after the last unit has gone. Does each still queue for the lock?',
  size: () => ({ stock: 10, requests: 10_000, connections: 50, leaseMs: 3000, retryMs: 1000 }),
  rounds: 1,
  replicas: [2],
  limitPerBuyer: null,
  intent: ownBuyer,
  strategies: ['setnx', 'setnx-double-check'],
  ratio: ['setnx', 'setnx-double-check'],
};
