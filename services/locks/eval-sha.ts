import { Command, Redis } from 'ioredis';
import type { RedisClient } from './redis-client.js';

const bulk = (text: string) => `$${Buffer.byteLength(text)}\r\n${text}\r\n`;

/** The keys of a script. A lock sends the same ones every time, so they are encoded once. */
export class Keys {
  #encoded: string | undefined;

  constructor(readonly names: readonly string[]) {}

  get encoded(): string {
    return (this.#encoded ??= this.names.map(bulk).join(''));
  }
}

class EncodedCommand extends Command {
  encoded = '';

  override toWritable(): string {
    return this.encoded;
  }
}

/**
 * `redis.evalsha(sha, keyCount, ...keys, ...rest)`. ioredis spends an eighth of an uncontended lock's time on
 * preparing arguments, so a client with no slot to find and no prefix to add gets the command ready made.
 */
export function evalSha(
  redis: RedisClient,
  sha: string,
  keyCount: number,
  keys: Keys,
  rest: string[],
): Promise<unknown> {
  const { keyPrefix, enableAutoPipelining } = redis.options;
  const isPlain = redis instanceof Redis && !keyPrefix && !enableAutoPipelining;
  if (!isPlain) return redis.evalsha(sha, keyCount, ...keys.names, ...rest);

  const command = new EncodedCommand('evalsha', undefined, { replyEncoding: 'utf8' });
  // For tracing and error messages.
  const args = (command.args = [sha, String(keyCount)]);
  for (const name of keys.names) args.push(name);
  let tail = keys.encoded;
  for (const text of rest) {
    args.push(text);
    tail += bulk(text);
  }
  command.encoded = `*${args.length + 1}\r\n$7\r\nevalsha\r\n$40\r\n${sha}\r\n${bulk(args[1]!)}${tail}`;
  return redis.sendCommand(command) as Promise<unknown>;
}
