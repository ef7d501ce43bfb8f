import tap from 'tap';
import { FAIL_FAST } from './support/rig.js';
import { runContract } from './support/run-contract.js';

await runContract(tap, 'single', {
  'ioredis 6': {},
  'ioredis 5 with a keyPrefix and numbers as strings': { version: 5, keyPrefix: 'shop:', stringNumbers: true },
  'ioredis 6 that fails fast, on RESP2': { ...FAIL_FAST, protocol: 2 },
});
