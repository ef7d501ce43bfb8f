export { createLocks } from './create-locks.js';
export * from './errors.js';
export type { RedisClient } from './redis-client.js';
export type * from './types.js';
