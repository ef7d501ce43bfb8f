import { execFileSync } from 'node:child_process';
import { chownSync, closeSync, existsSync, openSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { postgresAnswers } from '../probes.js';
import { inheritedEnv } from '../replica-settings.js';
import { newSecret } from '../secrets.js';
import { postgresUrl } from '../store-urls.js';
import { startFleet, type Fleet, type Running } from './fleet.js';
import { LOOPBACK } from './ports.js';
import type { ProcessSpec } from './process.js';
import { findProgram } from './programs.js';
import { runTied } from './run-tied.js';

/** How the server gets at its folder, and as whom. */
type Access = Pick<ProcessSpec, 'user' | 'sharedFd'> & { path: string };

/**
 * PostgreSQL refuses to run as root, and `nobody` may be unable to walk down to a folder in root's home. A descriptor
 * that is already open leads there without the walk.
 */
function grantAccess(fleet: Fleet, folder: string): Access {
  if (process.getuid?.() !== 0) return { path: folder };
  const id = (flag: string): number => Number(execFileSync('id', [flag, 'nobody']));
  const user = { uid: id('-u'), gid: id('-g') };
  // A copy that root has restored is root's throughout.
  execFileSync('chown', ['-R', `${user.uid}:${user.gid}`, realpathSync(folder)]);
  const sharedFd = openSync(folder, 'r');
  fleet.defer(() => closeSync(sharedFd));
  return { user, sharedFd, path: process.platform === 'linux' ? '/proc/self/fd/4' : folder };
}

/** Works in a folder of another name, so that an interrupted run never passes for a database. */
async function initialise(fleet: Fleet, folder: string, { user, sharedFd, path }: Access, password: string) {
  rmSync(join(folder, 'new'), { recursive: true, force: true });
  const passwordFile = join(folder, 'password');
  writeFileSync(passwordFile, password, { mode: 0o600 });
  if (user) chownSync(passwordFile, user.uid, user.gid);
  const flags = ['--username=seckill', '--auth=scram-sha-256', '--encoding=UTF8', '--locale=C', '--no-sync'];
  const command = [findProgram('postgres', 'initdb'), ...flags, `--pwfile=${path}/password`, `${path}/new`];
  try {
    await runTied('initdb', command, { cwd: '/', ...user, sharedFd, signal: fleet.signal });
  } finally {
    rmSync(passwordFile, { force: true });
  }
  renameSync(join(folder, 'new'), join(folder, 'data'));
}

/** The secrets may have been made anew since the database was. */
function setPassword(fleet: Fleet, { user, sharedFd, path }: Access, password: string): Promise<void> {
  const env = {
    ...inheritedEnv(),
    LC_ALL: 'C',
    STATEMENT: `alter role seckill password ${pg.escapeLiteral(password)}`,
  };
  const settings = ['-c', 'exit_on_error=on', '-c', 'log_min_error_statement=panic'];
  const server = [findProgram('postgres', 'postgres'), '--single', '-D', `${path}/data`, ...settings, 'postgres'];
  const command = ['/bin/sh', '-c', 'printf "%s\\n" "$STATEMENT" | "$@"', 'sh', ...server];
  return runTied('postgres', command, { cwd: '/', ...user, sharedFd, env, signal: fleet.signal });
}

export async function launchPostgres(fleet: Fleet, password: string): Promise<{ url: string }> {
  const server = findProgram('postgres', 'postgres');
  const port = await fleet.freePort();
  const folder = fleet.subfolder('postgres');
  const access = grantAccess(fleet, folder);
  // The pid in it may by now be another process's. The last server is known to have gone.
  const removePidFile = (): void => rmSync(join(folder, 'data', 'postmaster.pid'), { force: true });
  removePidFile();
  if (existsSync(join(folder, 'data'))) await setPassword(fleet, access, password);
  else await initialise(fleet, folder, access, password);

  const url = postgresUrl(`${LOOPBACK}:${port}`, password);
  // With `mmap`, a killed server leaves nothing behind in /dev/shm.
  const settings = [`listen_addresses=${LOOPBACK}`, 'unix_socket_directories=', 'dynamic_shared_memory_type=mmap'];
  await fleet
    .add({
      name: 'postgres',
      role: 'postgres',
      url,
      command: [server, '-D', `${access.path}/data`, '-p', String(port), ...settings.flatMap((each) => ['-c', each])],
      cwd: '/',
      user: access.user,
      sharedFd: access.sharedFd,
      env: { LC_ALL: 'C' },
      stopSignal: 'SIGINT',
      // Under SIGKILL, a backend would run on to the end of its query.
      endsOwnChildren: true,
      beforeStart: removePidFile,
      isReady: () => postgresAnswers(url),
    })
    .start();
  return { url };
}

export const startPostgres = ({ folder }: { folder?: string } = {}): Promise<{ url: string } & Running> =>
  startFleet((fleet) => launchPostgres(fleet, newSecret()), { folder });
