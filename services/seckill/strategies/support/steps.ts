import { setTimeout as sleep } from 'node:timers/promises';
import { busy, type Outcome, type Purchase, type Sale, type Store, type Strategy } from '../../strategy.js';

const SHORT_PAUSE_MS = 50;

export interface Held {
  /** Resolves to `'foreign'` if it removed another holder's lock. */
  release(): Promise<unknown> | void;
}

/** The critical section. The store trusts the figure that was read, so the caller's lock is all that guards the stock. */
export async function readThenWrite(store: Store, sale: Sale, request: Purchase, fence?: number): Promise<Outcome> {
  const { stock: seen } = await store.read(sale, { fence });
  const [outcome] = await store.settle(sale, [request], { seen, fence });
  return outcome;
}

/** Runs `work` under the lock that `acquire` takes, or answers `busy` if the request tires of waiting first. */
export async function whileHolding<Lock extends Held, Result>(
  request: Purchase,
  acquire: (signal: AbortSignal) => Promise<Lock>,
  work: (lock: Lock) => Promise<Result>,
): Promise<Result | Outcome> {
  const askedAt = performance.now();
  let lock: Lock;
  try {
    lock = await acquire(request.signal);
  } catch (error) {
    if (request.signal.aborted) return busy;
    throw error;
  } finally {
    request.lockWaitMs = (request.lockWaitMs ?? 0) + performance.now() - askedAt;
  }
  request.trace?.('locked');
  try {
    return await work(lock);
  } finally {
    // A lock that cannot be released runs out by itself, and the answer stands.
    const released: unknown = await lock.release()?.catch(() => {});
    request.trace?.('released', released === 'foreign' ? { foreign: true } : undefined);
  }
}

/** Looks at the stock before queueing, and skips the lock when there is nothing left to guard. */
export function doubleChecked(store: Store, buy: Strategy['buy']): Strategy['buy'] {
  return async (sale, request) => {
    const { stock: seen } = await store.read(sale);
    // The store still gives the answer: this may be the replay of a request that won.
    return seen > 0 ? buy(sale, request) : store.settle(sale, [request], { seen });
  };
}

/** Tries until `attempt` gives something, pausing `lab.retryMs` between tries. */
export async function poll<Result>(
  sale: Sale,
  signal: AbortSignal,
  attempt: () => Promise<Result | null>,
): Promise<Result> {
  for (;;) {
    signal.throwIfAborted();
    const result = await attempt();
    if (result) return result;
    // Listening to the signal costs as much as the poll itself, and a short pause is over soon enough.
    await sleep(sale.lab.retryMs, undefined, sale.lab.retryMs > SHORT_PAUSE_MS ? { signal } : undefined);
  }
}

/** For a queue that cannot be left: stops waiting when `signal` aborts, and hands the late grant to `giveBack`. */
export function unlessAborted<Grant>(
  signal: AbortSignal,
  grant: Promise<Grant>,
  giveBack: (late: Grant) => void,
): Promise<Grant> {
  return new Promise((resolve, reject) => {
    const leave = (): void => reject(signal.reason as Error);
    if (signal.aborted) leave();
    signal.addEventListener('abort', leave);
    grant
      .then((granted) => (signal.aborted ? giveBack(granted) : resolve(granted)), reject)
      .finally(() => signal.removeEventListener('abort', leave));
  });
}

export function lockName(sale: Sale): string {
  return `seckill:lock:${sale.key}`;
}
