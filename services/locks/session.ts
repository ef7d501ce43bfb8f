import { randomBytes } from 'node:crypto';
import { performance } from 'node:perf_hooks';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Bag } from './bag.js';
import { LocksClosedError } from './errors.js';
import type { Keys } from './eval-sha.js';
import type { Lease } from './lease.js';
import type { Line } from './line.js';
import { isOutage, type RedisClient } from './redis-client.js';
import type { Script } from './script.js';
import { settleWithin } from './settle-within.js';
import { Turnstiles } from './turnstiles.js';
import type { LocksOptions, WaitOptions } from './types.js';
import { Wait } from './wait.js';
import { WaitingRooms } from './waiting-rooms.js';

const CLEAN_UP_RETRY_MS = 250;
const CLOSE_GRACE_MS = 1000;

/** What everything made by one `createLocks` shares. */
export class Session {
  readonly watchdogMs: number;
  readonly waitReplicas: number;
  readonly rooms: WaitingRooms;
  /** Every lease that is held. */
  readonly leases = new Bag<Lease>();
  /** For re-entry: what each owner holds, or is still asking for, by side of a lock and owner. */
  readonly owned = new Map<string, Lease | Promise<unknown>>();
  /** The callers of `lock(name)` in this process, by key. */
  readonly lines = new Map<string, Line>();
  readonly turnstiles = new Turnstiles();

  readonly #prefix: string;
  readonly #id = randomBytes(12).toString('base64url');
  readonly #waits = new Bag<Wait>();
  readonly #cleanUps = new Set<Promise<unknown>>();
  readonly #freeReceipts: string[] = [];
  #count = 0;
  #closing: Promise<void> | undefined;

  constructor(
    readonly redis: RedisClient,
    { prefix = 'locks:', watchdogMs = 30_000, waitReplicas = 0 }: LocksOptions,
  ) {
    this.#prefix = prefix;
    this.watchdogMs = watchdogMs;
    this.waitReplicas = waitReplicas;
    this.rooms = WaitingRooms.of(redis);
  }

  newId(): string {
    return `${this.#id}.${++this.#count}`;
  }

  /** The braces keep a name's keys in one Cluster slot. With the kind inside, no name can leave them empty. */
  keyOf(kind: 'lock' | 'semaphore' | 'latch' | 'cache', name: string): string {
    return `${this.#prefix}{${kind}:${name}}`;
  }

  throwIfClosed(): void {
    if (this.#closing) throw new LocksClosedError();
  }

  startWait(subject: string, options: WaitOptions): Wait {
    this.throwIfClosed();
    return new Wait(subject, options, this.#waits);
  }

  /**
   * Runs a script that includes receipt.lua. A receipt is used again once its call is answered, and so cannot be
   * resent: Redis keeps as many as there were calls at once, not one for each call.
   */
  async runOnce<Reply>(script: Script<Reply>, keys: Keys, args: string[]): Promise<Reply> {
    const receipt = this.#freeReceipts.pop() ?? `:receipt:${this.newId()}`;
    const reply = await script.run(this.redis, keys, args, keys.names[0] + receipt);
    this.#freeReceipts.push(receipt);
    return reply;
  }

  /** Gives something back in the background, through an outage if need be, until it would have lapsed anyway. */
  cleanUp(giveBack: () => Promise<unknown>, lapseMs: number): void {
    const deadlineMs = performance.now() + lapseMs;
    const attempt = () => {
      const done = giveBack()
        .catch((error: unknown) => {
          if (this.#closing || performance.now() > deadlineMs || !isOutage(this.redis, error)) return;
          setTimeout(attempt, CLEAN_UP_RETRY_MS).unref();
        })
        .finally(() => this.#cleanUps.delete(done));
      this.#cleanUps.add(done);
    };
    attempt();
  }

  close(): Promise<void> {
    if (this.#closing) return this.#closing;
    this.#closing = this.#drain();
    for (const wait of this.#waits.toArray()) wait.interrupt(new LocksClosedError());
    // Not released: their holders may still be at work.
    for (const lease of this.leases.toArray()) lease.lose('close() was called while it was held');
    return this.#closing;
  }

  /** Lets interrupted waiters give their places back before the user closes the client. */
  async #drain(): Promise<void> {
    await nextTurn();
    this.rooms.dropEmpty();
    await settleWithin(CLOSE_GRACE_MS, Promise.all(this.#cleanUps));
  }
}
