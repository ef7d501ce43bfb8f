import { isOutage, type RedisClient } from './redis-client.js';
import { Room } from './room.js';
import { Subscriber } from './subscriber.js';
import type { Wait } from './wait.js';

const SWEEP_MS = 5000;
/** A Cluster client says nothing when one node comes back, so an outage cannot be slept through. */
const OUTAGE_RETRY_MS = 500;

/** "Not yet": nothing will change without a message for the next `lapseMs`. */
export class Refusal {
  constructor(readonly lapseMs: number) {}
}

interface Attempt<T> {
  /** The key whose name the scripts publish on. */
  key: string;
  ticket: string;
  /** How often to ask even if nothing happens, to keep a place in a queue. */
  renewMs?: number;
  ask: () => Promise<T | Refusal>;
}

const roomsByClient = new WeakMap<RedisClient, WaitingRooms>();

/** All waiting on one Redis client. Its one subscriber connection is open only while there are waiters, or lately were. */
export class WaitingRooms {
  readonly #redis: RedisClient;
  readonly #rooms = new Map<string, Room>();
  #subscriber: Subscriber | undefined;
  #sweeper: NodeJS.Timeout | undefined;

  static of(redis: RedisClient): WaitingRooms {
    const rooms = roomsByClient.get(redis) ?? new WaitingRooms(redis);
    roomsByClient.set(redis, rooms);
    return rooms;
  }

  private constructor(redis: RedisClient) {
    this.#redis = redis;
  }

  /** Asks until the answer is not a refusal, and sleeps in between. */
  async waitFor<T>(wait: Wait, { key, ticket, renewMs = Infinity, ask }: Attempt<T>): Promise<T> {
    const channel = this.#channelOf(key);
    // Entering before asking catches a message that overtakes the reply.
    let room = this.#rooms.get(channel)?.enter(ticket, wait);
    try {
      let answer = await wait.during(ask);
      while (answer instanceof Refusal) {
        if (wait.asksOnce) throw wait.timeout();
        wait.throwIfInterrupted();
        room ??= this.#enterLate(channel, ticket, wait);
        room.lookAgainIn(answer.lapseMs);
        await wait.sleep(renewMs);
        answer = await this.#askAgain(wait, ask);
      }
      return answer;
    } finally {
      room?.leave(ticket);
    }
  }

  /** Whether anyone has had to wait on `key` lately. */
  isInUse(key: string): boolean {
    return this.#rooms.size > 0 && this.#rooms.has(this.#channelOf(key));
  }

  /** Drops the rooms that are empty, and the connection with the last of them. */
  dropEmpty({ keepUsed } = { keepUsed: false }): void {
    for (const [channel, room] of this.#rooms) {
      if (room.waits.size === 0 && !(keepUsed && room.used)) {
        this.#rooms.delete(channel);
        this.#subscriber?.unsubscribe(channel);
      }
      room.used = false;
    }
    if (this.#rooms.size === 0) this.#disconnect();
  }

  /** ioredis prefixes the keys of a script, but not the channel of a subscription. */
  #channelOf(key: string): string {
    return (this.#redis.options.keyPrefix ?? '') + key;
  }

  async #askAgain<T>(wait: Wait, ask: () => Promise<T | Refusal>): Promise<T | Refusal> {
    try {
      const answer = await wait.during(ask);
      wait.outage = undefined;
      return answer;
    } catch (error) {
      if (wait.interrupted || !isOutage(this.#redis, error)) throw error;
      wait.outage = error;
      return new Refusal(OUTAGE_RETRY_MS);
    }
  }

  /** The release may have come since the refusal, so a latecomer asks again once it can hear. */
  #enterLate(channel: string, ticket: string, wait: Wait): Room {
    let room = this.#rooms.get(channel);
    if (room) {
      wait.wake();
    } else {
      this.#rooms.set(channel, (room = new Room()));
      if (this.#subscriber) this.#subscribe(channel, room);
      else this.#connect();
    }
    return room.enter(ticket, wait);
  }

  #subscribe(channel: string, room: Room): void {
    const refuse = (error: Error) => {
      if (this.#rooms.get(channel) === room) this.#rooms.delete(channel);
      for (const wait of room.waits.values()) wait.interrupt(error);
    };
    this.#subscriber?.subscribe(channel, () => room.wakeAll(), refuse);
  }

  #connect(): void {
    this.#subscriber = new Subscriber(this.#redis, {
      connected: () => this.#rooms.forEach((room, channel) => this.#subscribe(channel, room)),
      message: (channel, message) => this.#rooms.get(channel)?.hear(message),
    });
    this.#sweeper = setInterval(() => {
      this.dropEmpty({ keepUsed: true });
      this.#subscriber?.ping();
    }, SWEEP_MS).unref();
    this.#redis.on('ready', this.#wakeAll);
    this.#redis.on('end', this.#abandon);
  }

  #disconnect(): void {
    this.#subscriber?.close();
    this.#subscriber = undefined;
    clearInterval(this.#sweeper);
    this.#redis.off('ready', this.#wakeAll);
    this.#redis.off('end', this.#abandon);
  }

  readonly #wakeAll = () => this.#rooms.forEach((room) => room.wakeAll());

  readonly #abandon = () => {
    const error = new Error('the Redis client was closed during the wait');
    for (const room of this.#rooms.values()) room.waits.forEach((wait) => wait.interrupt(error));
    this.#rooms.clear();
    this.#disconnect();
  };
}
