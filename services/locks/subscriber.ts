import type { Cluster, Redis } from 'ioredis';
import type { RedisClient } from './redis-client.js';

const FIRST_RETRY_MS = 25;
const LAST_RETRY_MS = 1000;
const SILENCE_MS = 5000;

const ignore = () => {};

interface Events {
  /** A new connection is up, and subscribed to nothing. */
  connected(): void;
  message(channel: string, message: string): void;
}

/**
 * A connection for messages that replaces itself when it breaks. ioredis's own resubscription will not do: it does not
 * say when it is complete, and waiters must look again after that moment.
 */
export class Subscriber {
  readonly #redis: RedisClient;
  readonly #events: Events;
  #connection: Redis | undefined;
  #retryMs = FIRST_RETRY_MS;
  #retryTimer: NodeJS.Timeout | undefined;

  constructor(redis: RedisClient, events: Events) {
    this.#redis = redis;
    this.#events = events;
    this.#connect();
  }

  /** While there is no connection this does nothing: `connected` will follow. */
  subscribe(channel: string, onSubscribed: () => void, onRefused: (error: Error) => void): void {
    this.#ready?.subscribe(channel).then(onSubscribed, (error: Error) => {
      if (error.name === 'ReplyError') onRefused(error);
    });
  }

  unsubscribe(channel: string): void {
    this.#ready?.unsubscribe(channel).catch(ignore);
  }

  /** A hung server keeps its sockets open. Without an answer to this, `socketTimeout` ends the connection. */
  ping(): void {
    this.#ready?.ping().catch(ignore);
  }

  close(): void {
    clearTimeout(this.#retryTimer);
    const connection = this.#connection;
    this.#connection = undefined;
    connection?.disconnect();
  }

  get #ready(): Redis | undefined {
    return this.#connection?.status === 'ready' ? this.#connection : undefined;
  }

  #connect(): void {
    const model = anyNodeOf(this.#redis);
    if (!model) return this.#retry();
    const connection = model.duplicate({
      lazyConnect: false,
      retryStrategy: null,
      enableAutoPipelining: false,
      commandTimeout: undefined,
      socketTimeout: model.options.socketTimeout ?? SILENCE_MS,
      disconnectTimeout: 0,
    });
    this.#connection = connection;
    // The user's own client reports the same outage.
    connection.on('error', ignore);
    connection.on('message', (channel, message) => this.#events.message(channel, message));
    connection.once('ready', () => {
      this.#retryMs = FIRST_RETRY_MS;
      this.#events.connected();
    });
    connection.once('end', () => {
      if (this.#connection !== connection) return;
      // This also ends the connections that it made to sentinels.
      this.close();
      this.#retry();
    });
  }

  #retry(): void {
    this.#retryTimer = setTimeout(() => this.#connect(), this.#retryMs);
    this.#retryMs = Math.min(this.#retryMs * 2, LAST_RETRY_MS);
  }
}

/** A Redis Cluster passes every message to every node. */
function anyNodeOf(redis: RedisClient): Redis | undefined {
  if (!redis.isCluster) return redis as Redis;
  const nodes = (redis as Cluster).nodes('master');
  return nodes[Math.floor(Math.random() * nodes.length)];
}
