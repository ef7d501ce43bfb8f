import tap from 'tap';
import { runContract } from './support/run-contract.js';

await runContract(tap, 'cluster', {
  'ioredis 6 with a keyPrefix': { keyPrefix: 'shop:' },
  'ioredis 5': { version: 5 },
});
