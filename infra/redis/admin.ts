import { Redis } from 'ioredis';

export const SENTINEL_NAME = 'seckill';

/** Runs `work` on a connection of its own, which fails instead of retrying: the node may be dead or frozen. */
export async function withRedis<T>(url: string, work: (redis: Redis) => Promise<T>, timeoutMs = 2000): Promise<T> {
  const redis = new Redis(url, {
    protocol: 2,
    lazyConnect: true,
    enableReadyCheck: false,
    disableClientInfo: true,
    retryStrategy: null,
    connectTimeout: timeoutMs,
    commandTimeout: timeoutMs,
    disconnectTimeout: 0,
  });
  // The same failure rejects `connect` or the command.
  redis.on('error', () => {});
  try {
    await redis.connect();
    return await work(redis);
  } finally {
    redis.disconnect();
  }
}

export function ask<T = string>(url: string, command: string, ...args: (string | number)[]): Promise<T> {
  return withRedis(url, (redis) => redis.call(command, ...args) as Promise<T>);
}

/** Undefined while the node is dead, frozen or loading. */
export async function roleOf(url: string): Promise<'master' | 'slave' | undefined> {
  const reply = await ask<['master' | 'slave']>(url, 'ROLE').catch(() => undefined);
  return reply?.[0];
}
