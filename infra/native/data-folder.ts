/** The checks that let one cluster, and only the right one, at a folder that outlives it. */
import { once } from 'node:events';
import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import type { RedisMode } from '../cluster.js';
import type { Fleet } from './fleet.js';

/** BSD's `open` takes an flock with this flag. Node has no name for it. */
const O_EXLOCK = 0x20;

/** The kernel holds either kind of lock, so none is left stale by kill -9. Resolves with the way to release it. */
async function lock(folder: string): Promise<() => void> {
  if (process.platform !== 'linux') {
    const fd = openSync(folder, constants.O_RDONLY | constants.O_NONBLOCK | O_EXLOCK);
    return () => closeSync(fd);
  }
  const { dev, ino } = statSync(folder, { bigint: true });
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen(`\0seckill-${dev}-${ino}`), 'listening');
  return () => void server.close();
}

export async function takeFolder(fleet: Fleet): Promise<void> {
  const { folder } = fleet;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // The folder will hold secrets, and may lie inside a repository.
    if (readdirSync(folder).length === 0) writeFileSync(join(folder, '.gitignore'), '*\n');
    accessSync(folder, constants.W_OK);
    fleet.defer(await lock(folder));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const isLocked = code === 'EADDRINUSE' || code === 'EAGAIN';
    const reason = isLocked
      ? 'is in use by another cluster: stop it, or choose another'
      : `cannot be used (${message}): choose another`;
    throw new Error(`the data folder ${folder} ${reason} with --data`, { cause: error });
  }
}

/** The mode that the folder's data was written in, which `wanted` must match: no mode can read another's files. */
export function modeFor(folder: string, wanted?: RedisMode): RedisMode {
  const has = (...nodes: string[]): boolean => nodes.some((node) => existsSync(join(folder, node)));
  const found =
    (has('data-4', 'data-5') && 'cluster') ||
    (has('sentinel-1', 'data-2') && 'sentinel') ||
    (has('data-1') && 'single');
  if (found && wanted && found !== wanted) {
    throw new Error(
      `the sales in ${folder} were stored with --redis ${found}, and --redis ${wanted} would not see them: ` +
        `keep --redis ${found}, or choose another folder with --data`,
    );
  }
  return found || (wanted ?? 'single');
}
