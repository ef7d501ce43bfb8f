import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { claimFreePort } from '../../infra/native/ports.js';
import { makeTempFolder } from '../../infra/native/reaper.js';
import { until } from '../../infra/until.js';
import { elapsedMs, medians, within } from './contest.js';
import type { Rig } from './rig.js';
import type { BenchRow } from './row.js';

const CLI = fileURLToPath(new URL('../../cli/main.js', import.meta.url));

async function upMs(): Promise<number> {
  const folder = makeTempFolder();
  const { port, release } = await claimFreePort();
  release();
  const up = execa(process.execPath, [CLI, 'up', '--data', folder.path, '--port', String(port)], { reject: false });
  try {
    return await elapsedMs(() => until('seckill up', () => existsSync(join(folder.path, 'cluster.json'))));
  } finally {
    up.kill();
    await up;
    await folder.remove();
  }
}

export async function benchStartup({ options }: Rig): Promise<BenchRow[]> {
  const helpMs = (): Promise<number> => elapsedMs(() => execa(process.execPath, [CLI, '--help']));
  const [help, up] = await medians([helpMs, upMs], options.rounds);
  return [
    within({ bench: 'startup', figure: 'seckill --help', unit: 'ms', ours: help! }, 200),
    within({ bench: 'startup', figure: 'seckill up, until ready', unit: 'ms', ours: up! }, 3000),
  ];
}
