import { BaseLock } from './base-lock.js';
import { LockTimeoutError } from './errors.js';
import type { Handle } from './handle.js';
import { MultiHandle, releaseAll } from './multi-handle.js';
import type { NamedLock } from './named-lock.js';
import type { Session } from './session.js';
import { settleWithin } from './settle-within.js';
import type { AcquireOptions } from './types.js';
import { acquireRules, checkOptions } from './validate.js';
import type { Wait } from './wait.js';

const MAX_BACK_OFF_MS = 10;
/** A failed call returns holding nothing, unless Redis is so slow that this would outlast its `waitMs` by much. */
const RELEASE_GRACE_MS = 500;

const byName = (a: NamedLock, b: NamedLock) => (a.name < b.name ? -1 : Number(a.name > b.name));

/**
 * Takes its members one by one, and waits only for a name above all that it holds, so no cycle of waits can form.
 * Members of one name, on different servers, have no order that all processes would agree on: it waits for one and
 * tries the others, and if one is taken, lets everything go and starts again by waiting for that one.
 */
export class OrderedMultiLock extends BaseLock<MultiHandle, AcquireOptions> {
  readonly #session: Session;
  readonly #members: readonly NamedLock[];

  constructor(session: Session, members: readonly NamedLock[]) {
    super();
    this.#session = session;
    this.#members = members.toSorted(byName);
  }

  async acquire(options: AcquireOptions = {}): Promise<MultiHandle> {
    checkOptions(options, acquireRules);
    const wait = this.#session.startWait(this.#members.map(({ name }) => name).join(', '), options);
    const owner = options.owner ?? this.#session.newId();
    try {
      for (let order = this.#members; ;) {
        const outcome = await this.#round(order, { owner, leaseMs: options.leaseMs }, wait);
        if (outcome instanceof MultiHandle) return outcome;
        if (wait.asksOnce) throw wait.timeout();
        order = [outcome, ...order.filter((member) => member !== outcome)].sort(byName);
        // Two callers that refused each other would otherwise keep doing so in step.
        await wait.sleep(Math.random() * MAX_BACK_OFF_MS);
      }
    } finally {
      wait.finish();
    }
  }

  /** Whether any member is locked. */
  async isLocked(): Promise<boolean> {
    return (await Promise.all(this.#members.map((member) => member.isLocked()))).includes(true);
  }

  async forceUnlock(): Promise<boolean> {
    return (await Promise.all(this.#members.map((member) => member.forceUnlock()))).includes(true);
  }

  /** Resolves to all the members held, or, with none held, to the one that stood in the way. */
  async #round(
    order: readonly NamedLock[],
    options: AcquireOptions & { owner: string },
    wait: Wait,
  ): Promise<MultiHandle | NamedLock> {
    const held: { name: string; handle: Handle }[] = [];
    const { leaseMs } = options;
    // A fixed lease counts from when all are held. Until then it is kept up, or the first could lapse awaiting the last.
    const extendAll = () => Promise.all(held.map(({ handle }) => handle.extend()));
    const keepUp = leaseMs && setInterval(() => void extendAll().catch(() => {}), leaseMs / 3);
    let member = order[0]!;
    try {
      for (member of order) {
        const waitMs = wait.asksOnce || member.name === held.at(-1)?.name ? 0 : Infinity;
        held.push({ name: member.name, handle: await take(member, { ...options, waitMs }, wait) });
      }
      if (leaseMs) await wait.during(extendAll);
      for (const { handle } of held) if (handle.loss) throw handle.loss;
      return new MultiHandle(options.owner, held);
    } catch (error) {
      await settleWithin(RELEASE_GRACE_MS, releaseAll(held.map(({ handle }) => handle)));
      wait.throwIfInterrupted();
      if (error instanceof LockTimeoutError) return member;
      throw error;
    } finally {
      clearInterval(keepUp);
    }
  }
}

/** Acquires one member, for as long as the multi-lock's own wait lasts. */
async function take(member: NamedLock, options: AcquireOptions, wait: Wait): Promise<Handle> {
  wait.throwIfInterrupted();
  const giveUp = new AbortController();
  const asked = member.acquire({ ...options, signal: giveUp.signal });
  try {
    return await wait.during(() => asked);
  } catch (error) {
    giveUp.abort();
    asked.then((handle) => handle.release()).catch(() => {});
    throw error;
  }
}
