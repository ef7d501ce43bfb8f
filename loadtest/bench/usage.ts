/** What a cluster's processes have used, as Linux reports it. */
import { readdirSync, readFileSync } from 'node:fs';
import type { Role } from '../../infra/cluster.js';
import type { NativeCluster } from '../../infra/native/index.js';

export const canReadUsage = process.platform === 'linux';

const MICROS_PER_TICK = 10_000;

function readProc(pid: number | string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** By process group, so that nginx's workers count with their master. */
export function cpuMicros(cluster: NativeCluster, role: Role): number {
  if (!canReadUsage) return NaN;
  const groups = cluster.processes(role).map(({ pid }) => pid);
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => readProc(pid, 'stat').split(') ').at(-1)!.split(' ').map(Number))
    .filter(([, , group]) => groups.includes(group!))
    .reduce((sum, stat) => sum + (stat[11]! + stat[12]!) * MICROS_PER_TICK, 0);
}

export function peakMegabytes(pid: number): number {
  return (Number(/VmHWM:\s+(\d+)/.exec(readProc(pid, 'status'))?.[1]) * 1024) / 1e6;
}
