import { Semaphore } from 'async-mutex';
import type { Sale } from '../../strategy.js';
import { unlessAborted } from './steps.js';

/** A queue in this process for each sale, which lets `width` requests through at a time. */
export function localQueues(width: number): (sale: Sale, signal: AbortSignal) => Promise<{ release: () => void }> {
  const queues = new Map<string, Semaphore>();
  return async ({ key }, signal) => {
    const queue = queues.get(key) ?? new Semaphore(width);
    queues.set(key, queue);
    const turn = queue.acquire().then(([, leave]) => ({
      release() {
        leave();
        if (queue.getValue() === width) queues.delete(key);
      },
    }));
    return unlessAborted(signal, turn, (late) => late.release());
  };
}
