import { setTimeout as sleep } from 'node:timers/promises';

interface UntilOptions {
  timeoutMs?: number;
  everyMs?: number;
  signal?: AbortSignal;
}

/** Polls until `condition` gives a truthy value, and returns it. A throw counts as "not yet". */
export async function until<T>(
  what: string,
  condition: () => T | Promise<T>,
  { timeoutMs = 60_000, everyMs = 25, signal }: UntilOptions = {},
): Promise<Exclude<NonNullable<T>, false>> {
  const deadline = performance.now() + timeoutMs;
  let cause: Error | undefined;
  do {
    signal?.throwIfAborted();
    try {
      const value = await condition();
      if (value) return value as Exclude<NonNullable<T>, false>;
      cause = undefined;
    } catch (error) {
      cause = error as Error;
    }
    await sleep(everyMs);
  } while (performance.now() < deadline);
  throw new Error(`gave up after ${timeoutMs / 1000} s waiting for ${what}${cause ? `: ${cause.message}` : ''}`, {
    cause,
  });
}
