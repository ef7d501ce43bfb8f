import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { evalSha, type Keys } from './eval-sha.js';
import type { RedisClient } from './redis-client.js';

/** A Lua script, made of the named files in order. It adds no command to the user's client. */
export class Script<Reply> {
  readonly #source: string;
  readonly #sha: string;
  #keepsItsPlace = false;

  constructor(...files: string[]) {
    this.#source = files.map((file) => readFileSync(new URL(`./lua/${file}.lua`, import.meta.url), 'utf8')).join('\n');
    this.#sha = createHash('sha1').update(this.#source).digest('hex');
  }

  /** Always sent whole. A script that Redis does not know yet is otherwise sent again, behind later commands. */
  keepingItsPlace(): this {
    this.#keepsItsPlace = true;
    return this;
  }

  /** `lastKey` follows `keys`, and may differ from call to call. */
  run(redis: RedisClient, keys: Keys, args: string[], lastKey?: string): Promise<Reply> {
    const keyCount = keys.names.length + (lastKey ? 1 : 0);
    const rest = lastKey ? [lastKey, ...args] : args;
    const sendWhole = () => redis.eval(this.#source, keyCount, ...keys.names, ...rest) as Promise<Reply>;
    if (this.#keepsItsPlace) return sendWhole();
    return evalSha(redis, this.#sha, keyCount, keys, rest).catch((error: Error) => {
      if (!error.message.startsWith('NOSCRIPT')) throw error;
      return sendWhole();
    }) as Promise<Reply>;
  }

  /** WAIT counts only its own connection's writes. ioredis keeps a pipeline on one, and never resends half of it. */
  async runAndWait(
    redis: RedisClient,
    { names }: Keys,
    args: string[],
    { replicas, timeoutMs }: { replicas: number; timeoutMs: number },
  ): Promise<{ reply: Reply; replicas: number }> {
    const results = await redis
      .pipeline([
        ['eval', this.#source, names.length, ...names, ...args],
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
