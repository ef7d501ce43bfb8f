import { setTimeout as sleep } from 'node:timers/promises';
import type { NativeProcess } from './process.js';

export interface Supervisor {
  /** `process` died, or failed to come back, and is about to be started again. */
  onDown?: (process: NativeProcess, reason: string) => void;
  onBack?: (process: NativeProcess) => void;
}

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 2000;
/** A process that lasts this long is not in a loop of crashes. */
const STEADY_MS = 5000;

/** Restarts `process` whenever it dies, until `signal` aborts. One ended by its `kill` stays down. */
export function supervise(process: NativeProcess, { onDown, onBack }: Supervisor, signal: AbortSignal): void {
  let pauseMs = FIRST_PAUSE_MS;
  let backAt = 0;

  async function restart(reason: string): Promise<void> {
    if (performance.now() - backAt > STEADY_MS) pauseMs = FIRST_PAUSE_MS;
    while (!signal.aborted) {
      onDown?.(process, reason);
      try {
        await sleep(pauseMs, undefined, { signal });
        pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS);
        await process.start();
        backAt = performance.now();
        return onBack?.(process);
      } catch (error) {
        reason = (error as Error).message;
      }
    }
  }

  process.on('died', (how) => void restart(`${process.name} died (${how})`));
}
