import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until `condition` gives a truthy value, and returns it. A throw counts as "not yet". */
export async function waitFor(what, condition, { timeoutMs = 15_000, everyMs = 20 } = {}) {
  const deadline = performance.now() + timeoutMs;
  let cause;
  do {
    try {
      const value = await condition();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    await sleep(everyMs);
  } while (performance.now() < deadline);
  throw new Error(`gave up after ${timeoutMs} ms waiting for ${what}`, { cause });
}
