import { startRedis } from '../../../infra/native/redis.js';
import { ask } from '../../../infra/redis/admin.js';

/** A Redis that keeps nothing, as a lock node is. With a sync in every command, the disk would be what is measured. */
export async function withLockNode<Result>(work: (url: string) => Promise<Result>): Promise<Result> {
  const redis = await startRedis();
  try {
    await ask(redis.url, 'CONFIG', 'SET', 'appendonly', 'no');
    return await work(redis.url);
  } finally {
    await redis.stop();
  }
}
