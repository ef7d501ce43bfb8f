/** One listener for each signal: a shutdown signal may have thousands of waits, and Node warns at eleven listeners. */

interface Interruptible {
  interrupt(reason: Error): void;
}

const waitsBySignal = new WeakMap<AbortSignal, Set<Interruptible>>();

function interruptAll(this: AbortSignal): void {
  waitsBySignal.get(this)?.forEach((wait) => wait.interrupt(this.reason as Error));
}

export function listenTo(signal: AbortSignal, wait: Interruptible): void {
  let waits = waitsBySignal.get(signal);
  if (!waits) waitsBySignal.set(signal, (waits = new Set()));
  if (waits.add(wait).size === 1) signal.addEventListener('abort', interruptAll);
}

/** Node never frees a signal of `AbortSignal.any` while it has a listener. */
export function stopListening(signal: AbortSignal, wait: Interruptible): void {
  const waits = waitsBySignal.get(signal)!;
  waits.delete(wait);
  if (waits.size === 0) signal.removeEventListener('abort', interruptAll);
}
