/** Ties processes, temporary folders and compose projects to the life of this process, whichever way it ends. */
import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { inheritedEnv } from '../replica-settings.js';

let pipe: Socket | undefined;

function reaper(): Socket {
  if (!pipe) {
    const script = fileURLToPath(new URL('./reaper.sh', import.meta.url));
    const child = spawn('/bin/sh', [script], { cwd: '/', detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
    child.unref();
    pipe = (child.stdin as Socket).unref();
  }
  return pipe;
}

export interface TiedOptions extends SpawnOptions {
  /** Becomes the program's descriptor 4. */
  sharedFd?: number;
  /** Its children leave its process group, so only it can end them, which it does on SIGQUIT. */
  endsOwnChildren?: boolean;
}

/**
 * Spawns a program as the leader of its own process group, out of reach of the terminal's Ctrl-C, so that a cluster
 * stops in order. The group ends with its leader.
 */
export function spawnTied(
  command: string[],
  { sharedFd, endsOwnChildren, env = inheritedEnv(), ...options }: TiedOptions = {},
): ChildProcess {
  const kind = endsOwnChildren ? 'parent' : 'group';
  // The child reports itself, and holds the pipe open until it has: there is no moment at which it could be missed.
  const child = spawn('/bin/sh', ['-c', `echo "add ${kind} $$" >&3; exec "$@" 3>&-`, 'sh', ...command], {
    ...options,
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe', reaper(), sharedFd ?? 'ignore'],
  });
  child.once('exit', () => {
    signalGroup(child, 'SIGKILL');
    reaper().write(`drop ${kind} ${child.pid}\n`);
  });
  return child;
}

export function signalGroup({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (pid) process.kill(-pid, signal);
  } catch {
    // The whole group has gone already.
  }
}

/** Has a thing removed when this process ends. Returns the way to call that off. */
export function tie(kind: 'folder' | 'project', name: string): () => void {
  reaper().write(`add ${kind} ${name}\n`);
  return () => void reaper().write(`drop ${kind} ${name}\n`);
}

export function makeTempFolder(): { path: string; remove: () => Promise<void> } {
  const path = mkdtempSync(join(resolve(tmpdir()), 'seckill-'));
  const untie = tie('folder', path);
  return {
    path,
    async remove() {
      await rm(path, { recursive: true, force: true, maxRetries: 3 });
      untie();
    },
  };
}
