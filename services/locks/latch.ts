import { Keys } from './eval-sha.js';
import { Script } from './script.js';
import type { Session } from './session.js';
import type { Latch, WaitOptions } from './types.js';
import { check, checkOptions, someText, waitRules, wholeNumber } from './validate.js';
import { Refusal } from './waiting-rooms.js';

const set = new Script<'set' | 'counting'>('receipt', 'latch-set');
const countDown = new Script<string>('receipt', 'latch-count-down');
const read = new Script<[round: string | null, count: string | null]>('latch-read');

/** A latch has no lease. This covers a key that vanished without a message, as in a FLUSHALL. */
const LOOK_AGAIN_MS = 30_000;

export class CountDownLatch implements Latch {
  readonly #session: Session;
  readonly #name: string;
  readonly #key: string;
  readonly #keys: Keys;

  constructor(session: Session, name: string) {
    check('name', name, someText);
    this.#session = session;
    this.#name = name;
    this.#key = session.keyOf('latch', name);
    this.#keys = new Keys([this.#key]);
  }

  async set(count: number): Promise<boolean> {
    check('count', count, wholeNumber(0));
    return (await this.#session.runOnce(set, this.#keys, [this.#session.newId(), String(count)])) === 'set';
  }

  countDown(): Promise<number> {
    return this.#lowerBy(1);
  }

  async open(): Promise<void> {
    await this.#lowerBy(Number.MAX_SAFE_INTEGER);
  }

  async count(): Promise<number> {
    const [, count] = await read.run(this.#session.redis, this.#keys, []);
    return Number(count ?? 0);
  }

  async wait(options: WaitOptions = {}): Promise<void> {
    checkOptions(options, waitRules);
    const wait = this.#session.startWait(this.#name, options);
    let awaited: string | null = null;
    const ask = async () => {
      const [round] = await read.run(this.#session.redis, this.#keys, []);
      awaited ??= round;
      // Another round means that ours reached zero and the latch was set again before we looked.
      return round !== null && round === awaited ? new Refusal(LOOK_AGAIN_MS) : undefined;
    };
    try {
      await this.#session.rooms.waitFor(wait, { key: this.#key, ticket: this.#session.newId(), ask });
    } finally {
      wait.finish();
    }
  }

  async #lowerBy(amount: number): Promise<number> {
    return Number(await this.#session.runOnce(countDown, this.#keys, [this.#session.newId(), String(amount)]));
  }
}
