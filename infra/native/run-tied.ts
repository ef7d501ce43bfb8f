import type { SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { LogLines } from '../log-lines.js';
import { signalGroup, spawnTied } from './reaper.js';

/** Runs a command to its end. If it fails, throws one line with the last that it said. */
export async function runTied(
  what: string,
  command: string[],
  { signal, ...options }: SpawnOptions,
  sharedFd?: number,
): Promise<void> {
  signal?.throwIfAborted();
  const child = spawnTied(command, options, sharedFd);
  const log = new LogLines();
  for (const output of [child.stdout, child.stderr]) if (output) log.follow(output);
  const giveUp = (): void => signalGroup(child, 'SIGKILL');
  signal?.addEventListener('abort', giveUp);
  const [code] = (await once(child, 'close').finally(() => signal?.removeEventListener('abort', giveUp))) as [number];
  signal?.throwIfAborted();
  if (code !== 0) throw new Error(`${what} failed: ${log.lastWords()}`);
}
