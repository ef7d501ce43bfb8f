import { ownBuyer, type Scenario } from './scenario.js';

/** The lease is long enough that a busy machine does not miss a renewal, which would make this a frozen holder. */
export const slowHolder: Scenario = {
  name: 'slow-holder',
  summary: 'The work under the lock takes longer than the lease.',
  size: ({ leaseMs = 800 }) => ({ stock: 1, requests: 8, connections: 8, leaseMs, workMs: Math.ceil(leaseMs * 1.5) }),
  rounds: 1,
  maxRounds: 3,
  replicas: [2],
  limitPerBuyer: null,
  intent: ownBuyer,
  control: 'setnx',
  sideBySide: true,
};
