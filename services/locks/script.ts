import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { evalSha, type RedisClient } from './redis-client.js';

/** A Lua script, made of the named files in order. It adds no command to the user's client. */
export class Script<Reply> {
  readonly #source: string;
  readonly #sha: string;

  constructor(...files: string[]) {
    this.#source = files.map((file) => readFileSync(new URL(`./lua/${file}.lua`, import.meta.url), 'utf8')).join('\n');
    this.#sha = createHash('sha1').update(this.#source).digest('hex');
  }

  run(redis: RedisClient, keys: readonly string[], args: string[]): Promise<Reply> {
    return evalSha(redis, this.#sha, keys, args).catch((error: Error) => {
      if (!error.message.startsWith('NOSCRIPT')) throw error;
      return redis.eval(this.#source, keys.length, ...keys, ...args);
    }) as Promise<Reply>;
  }

  /** WAIT counts only its own connection's writes. ioredis keeps a pipeline on one, and never resends half of it. */
  async runAndWait(
    redis: RedisClient,
    keys: readonly string[],
    args: string[],
    { replicas, timeoutMs }: { replicas: number; timeoutMs: number },
  ): Promise<{ reply: Reply; replicas: number }> {
    const results = await redis
      .pipeline([
        ['eval', this.#source, keys.length, ...keys, ...args],
        ['wait', replicas, timeoutMs],
      ])
      .exec();
    const [reply, count] = (results ?? []).map(([error, result]) => {
      if (error) throw error;
      return result;
    });
    return { reply: reply as Reply, replicas: Number(count) };
  }
}
