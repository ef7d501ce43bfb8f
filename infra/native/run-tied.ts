import { once } from 'node:events';
import { LogLines } from '../log-lines.js';
import { signalGroup, spawnTied, type TiedOptions } from './reaper.js';

/** Runs a command to its end. If it fails, throws one line in its own words. */
export async function runTied(what: string, command: string[], { signal, ...options }: TiedOptions): Promise<void> {
  signal?.throwIfAborted();
  const child = spawnTied(command, options);
  const log = new LogLines();
  for (const output of [child.stdout, child.stderr]) if (output) log.follow(output);
  // A build names the cause first, and ends with a summary that does not.
  const errors: string[] = [];
  log.listen((line) => errors.length < 2 && /\berror[: ]/i.test(line) && errors.push(line.trim()));
  const giveUp = (): void => signalGroup(child, 'SIGKILL');
  signal?.addEventListener('abort', giveUp);
  const [code] = (await once(child, 'close').finally(() => signal?.removeEventListener('abort', giveUp))) as [number];
  signal?.throwIfAborted();
  if (code !== 0) throw new Error(`${what} failed: ${errors.join(' | ') || log.lastWords()}`);
}
