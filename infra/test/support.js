import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

export function emptyFolder(folder) {
  for (const entry of readdirSync(folder)) rmSync(join(folder, entry), { recursive: true });
}

/** Every process that has not ended. One that has ended, and that nobody has yet collected, is left out. */
export function liveProcesses() {
  return execFileSync('ps', ['-Aww', '-o', 'pid=,ppid=,stat=,command='], { encoding: 'utf8', maxBuffer: 2 ** 26 })
    .split('\n')
    .map((line) => /^\s*(\d+)\s+(\d+)\s+(\S+)\s+(.*)$/.exec(line))
    .filter((fields) => fields && !fields[3].startsWith('Z'))
    .map(([, pid, parent, , command]) => ({ pid: Number(pid), parent: Number(parent), command }));
}

export function descendantsOf(pid, all = liveProcesses()) {
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendantsOf(child.pid, all)]);
}

export const survivorsOf = (processes) =>
  liveProcesses().filter((live) => processes.some(({ pid }) => pid === live.pid));
