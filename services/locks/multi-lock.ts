import { BaseLock } from './base-lock.js';
import { LockLostError, LockTimeoutError } from './errors.js';
import type { Handle } from './handle.js';
import { MultiHandle, releaseAll } from './multi-handle.js';
import type { NamedLock } from './named-lock.js';
import type { Session } from './session.js';
import type { AcquireOptions } from './types.js';
import { acquireRules, checkOptions } from './validate.js';
import type { Wait } from './wait.js';

const MAX_BACK_OFF_MS = 10;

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
    const letGo = () => releaseAll(held.map(({ handle }) => handle)).catch(() => {});
    let member = order[0]!;
    try {
      for (member of order) {
        const mayWait = !wait.asksOnce && member.name !== held.at(-1)?.name;
        held.push({
          name: member.name,
          handle: await take(member, { ...options, waitMs: mayWait ? Infinity : 0 }, wait),
        });
      }
      const all = new MultiHandle(options.owner, held);
      // The first members' fixed leases ran while the last ones were awaited.
      if (options.leaseMs !== undefined) await wait.during(all.extend);
      for (const { handle } of held) if (handle.loss) throw handle.loss;
      return all;
    } catch (error) {
      const mayRetry =
        error instanceof LockTimeoutError || (error instanceof LockLostError && held.length === order.length);
      const released = letGo();
      this.#session.cleanUp(() => released, 0);
      await wait.during(() => released);
      if (mayRetry) return member;
      throw error;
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
