import { accessSync, constants, existsSync, readdirSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Where `scripts/install-programs.sh` puts what it installs without root. */
const TOOLS = fileURLToPath(new URL('../../../.tools/bin', import.meta.url));
const DEBIAN_POSTGRES = '/usr/lib/postgresql';

/** PATH, then the places that packages use and that an ordinary user's PATH leaves out. */
export function searchPath(): string[] {
  const postgres = (existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [])
    .sort((a, b) => Number(b) - Number(a))
    .map((version) => join(DEBIAN_POSTGRES, version, 'bin'));
  const path = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return [...path, TOOLS, '/usr/sbin', '/usr/local/sbin', ...postgres, '/usr/share/zookeeper/bin'].map((folder) =>
    resolve(folder),
  );
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The path of the first of `commands` that is installed. `program` is its name for the install script. */
export function findProgram(program: string, ...commands: string[]): string {
  const found = searchPath()
    .flatMap((folder) => commands.map((command) => join(folder, command)))
    .find(isExecutable);
  if (found) return found;
  throw new Error(`${commands[0]} is not installed: put it on PATH, or run scripts/install-programs.sh ${program}`);
}
