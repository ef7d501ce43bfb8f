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

const PASSING_REFUSAL = /^(LOADING|READONLY|MASTERDOWN|CLUSTERDOWN|TRYAGAIN|BUSY) /;

/** Whether the same command may succeed later: Redis was out of reach or failing over, and the client still tries. */
export function isOutage(redis: RedisClient, error: unknown): boolean {
  if (redis.status === 'end' || !(error instanceof Error)) return false;
  return error.name !== 'ReplyError' || PASSING_REFUSAL.test(error.message);
}
