import tap from 'tap';
import { runContract } from './support/run-contract.js';

await runContract(tap, 'sentinel', {
  'ioredis 6': {},
  'ioredis 5 with auto-pipelining': { version: 5, enableAutoPipelining: true },
});
