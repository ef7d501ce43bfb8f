import { NamedLock } from './named-lock.js';
import type { Session } from './session.js';
import type { Semaphore } from './types.js';
import { acquireRules, check, wholeNumber } from './validate.js';

/** Keeps sums of permits exact in Lua. */
export const MAX_PERMITS = 10 ** 12;

export class NamedSemaphore extends NamedLock implements Semaphore {
  readonly #capacity: number;

  constructor(session: Session, name: string, capacity: number) {
    check('permits', capacity, wholeNumber(1, MAX_PERMITS));
    super(session, name, { namespace: 'semaphore', fair: false, capacity });
    this.rules = { ...acquireRules, permits: wholeNumber(1, capacity) };
    this.#capacity = capacity;
  }

  async availablePermits(): Promise<number> {
    return Math.max(0, this.#capacity - (await this.store.countHeld('shared')));
  }

  override async isLocked(): Promise<boolean> {
    return (await this.availablePermits()) === 0;
  }
}
