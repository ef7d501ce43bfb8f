import { performance } from 'node:perf_hooks';
import { Keys } from './eval-sha.js';
import { Lease } from './lease.js';
import { LockStore } from './lock-store.js';
import { Script } from './script.js';
import type { Session } from './session.js';
import type { CacheOptions } from './types.js';
import { callback, check, checkOptions, someText, waitRules, wholeNumber } from './validate.js';
import { Refusal } from './waiting-rooms.js';
import { safeUntilMs } from './watchdog.js';

type Reading = ['hit', text: string] | ['load', ticket: string] | ['loading', ticket: string, lapseMs: number];

interface Load {
  caller: string;
  ticket: string;
  untilMs: number;
  ttlMs: number;
}

const read = new Script<Reading>('cache-read');
const store = new Script<'stored' | 'lost'>('cache-store');
const resign = new Script<null>('cache-resign');
const invalidate = new Script<null>('cache-invalidate');

const ttlRule = wholeNumber(1);
const rules = { ...waitRules, ttlMs: ttlRule };

/** JSON has no `undefined`, and no JSON text is empty. */
const encode = (value: unknown): string => JSON.stringify(value) ?? '';
const decode = (text: string): unknown => (text === '' ? undefined : JSON.parse(text));

/** Cache-aside. The right to load is a lease: invalidation takes it away, and only its holder may store. */
export class Cache {
  readonly #session: Session;
  /** The loads running in this process, by ticket. */
  readonly #loads = new Map<string, Promise<string>>();

  constructor(session: Session) {
    this.#session = session;
  }

  async get<T>(name: string, load: () => T | PromiseLike<T>, options: CacheOptions): Promise<T> {
    const keys = this.#keysOf(name);
    check('load', load, callback);
    check('ttlMs', options?.ttlMs, ttlRule);
    checkOptions(options, rules);
    const { redis, rooms, watchdogMs } = this.#session;
    const caller = this.#session.newId();
    const wait = this.#session.startWait(name, options);

    let asked: Promise<unknown> | undefined;
    let isLoader = false;
    const ask = async (): Promise<{ text: string | Promise<string> } | Refusal> => {
      const untilMs = safeUntilMs(performance.now(), watchdogMs);
      const reading = read.run(redis, keys, [caller, String(watchdogMs)]);
      asked = reading.catch(() => {});
      const reply = await reading;
      wait.throwIfInterrupted();
      if (reply[0] === 'hit') return { text: reply[1] };
      if (reply[0] === 'loading') {
        // Redis has just said that this load is not invalidated, so its result is fresh enough for this caller.
        const text = this.#loads.get(reply[1]);
        return text ? { text } : new Refusal(Number(reply[2]));
      }
      isLoader = true;
      return { text: this.#startLoad(name, { caller, ticket: reply[1], untilMs, ttlMs: options.ttlMs }, load) };
    };

    try {
      const { text } = await rooms
        .waitFor(wait, { key: keys.names[0]!, ticket: caller, ask })
        .catch((error: unknown) => {
          // The last request may yet make this caller the loader, and keep the others waiting for nothing.
          if (!isLoader) this.#resign(keys, caller, asked);
          throw error;
        });
      if (typeof text === 'string') return decode(text) as T;
      if (wait.asksOnce) throw wait.timeout();
      return decode(await wait.during(() => text)) as T;
    } finally {
      wait.finish();
    }
  }

  async invalidate(name: string): Promise<void> {
    await invalidate.run(this.#session.redis, this.#keysOf(name), []);
  }

  /** The load goes on if its caller stops waiting, since others wait for it too. */
  #startLoad(name: string, { caller, ticket, untilMs, ttlMs }: Load, load: () => unknown): Promise<string> {
    const session = this.#session;
    const keys = this.#keysOf(name);
    // The loader's key has the shape of a lock's holder, so a lock's watchdog can renew it.
    const lease = new Lease(session, new LockStore(session, name, keys.names[0]!), { ticket, untilMs });
    lease.enter({ watched: true, bagIndex: -1 });

    const loading = (async () => {
      try {
        const text = encode(await load());
        // The value is good even if Redis cannot keep it.
        await store.run(session.redis, keys, [ticket, text, String(ttlMs)]).catch(() => this.#resign(keys, caller));
        return text;
      } catch (error) {
        this.#resign(keys, caller);
        throw error;
      }
    })();
    const forget = () => {
      lease.end();
      this.#loads.delete(ticket);
    };
    this.#loads.set(ticket, loading);
    loading.then(forget, forget);
    return loading;
  }

  #resign(keys: Keys, caller: string, after?: Promise<unknown>): void {
    const { redis, watchdogMs } = this.#session;
    this.#session.cleanUp(() => Promise.resolve(after).then(() => resign.run(redis, keys, [caller])), watchdogMs);
  }

  #keysOf(name: string): Keys {
    check('key', name, someText);
    const key = this.#session.keyOf('cache', name);
    return new Keys([key, `${key}:value`]);
  }
}
