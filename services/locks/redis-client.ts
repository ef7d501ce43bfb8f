import { Command, Redis } from 'ioredis';

/** The part of ioredis that the toolkit calls, spelt out so that a `Redis` or `Cluster` of version 5 or 6 fits. */
export interface RedisClient {
  readonly status: string;
  readonly isCluster: boolean;
  readonly options: { keyPrefix?: string | undefined; enableAutoPipelining?: boolean | undefined };
  eval(source: string, keyCount: number, ...args: Argument[]): Promise<unknown>;
  evalsha(sha: string, keyCount: number, ...args: Argument[]): Promise<unknown>;
  pipeline(commands: Argument[][]): { exec(): Promise<[Error | null, unknown][] | null> };
  on(event: 'ready' | 'end', listener: () => void): unknown;
  off(event: 'ready' | 'end', listener: () => void): unknown;
}

type Argument = string | number;

/** `redis.evalsha`, less the flattening and converting of arguments, which is a tenth of an uncontended lock's cost. */
export function evalSha(redis: RedisClient, sha: string, keys: readonly string[], args: string[]): Promise<unknown> {
  const { keyPrefix, enableAutoPipelining } = redis.options;
  const isPlain = redis instanceof Redis && !keyPrefix && !enableAutoPipelining;
  if (!isPlain) return redis.evalsha(sha, keys.length, ...keys, ...args);
  const command = new Command('evalsha', undefined, { replyEncoding: 'utf8' });
  command.args = [sha, String(keys.length), ...keys, ...args];
  return redis.sendCommand(command) as Promise<unknown>;
}

const PASSING_REFUSAL = /^(LOADING|READONLY|MASTERDOWN|CLUSTERDOWN|TRYAGAIN|BUSY) /;

/** Whether the same command may succeed later: Redis was out of reach or failing over, and the client still tries. */
export function isOutage(redis: RedisClient, error: unknown): boolean {
  if (redis.status === 'end' || !(error instanceof Error)) return false;
  return error.name !== 'ReplyError' || PASSING_REFUSAL.test(error.message);
}
