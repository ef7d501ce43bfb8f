/** The processes that run this package's own code. */
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isServing } from '../probes.js';
import { SINK_READY } from '../replica-settings.js';
import type { Fleet } from './fleet.js';
import { LOOPBACK } from './ports.js';
import type { NativeProcess } from './process.js';

const CLI = fileURLToPath(new URL('../../cli/main.js', import.meta.url));

export function addReplicas(fleet: Fleet, ports: number[], env: NodeJS.ProcessEnv, script?: string): NativeProcess[] {
  return ports.map((port, index) => {
    const name = `replica-${index + 1}`;
    const url = `http://${LOOPBACK}:${port}`;
    return fleet.add({
      name,
      role: 'replica',
      url,
      command: [process.execPath, ...(script ? [resolve(script)] : [CLI, 'serve'])],
      cwd: process.cwd(),
      env: { ...env, SECKILL_NAME: name, SECKILL_HOST: LOOPBACK, SECKILL_PORT: String(port) },
      isReady: () => isServing(url),
    });
  });
}

/** The sink's `url` is where it serves `/metrics`. */
export async function addSink(fleet: Fleet, env: NodeJS.ProcessEnv): Promise<NativeProcess> {
  const port = Number(env.SECKILL_SINK_METRICS_PORT) || (await fleet.freePort());
  let isReady = false;
  const sink = fleet.add({
    name: 'sink',
    role: 'sink',
    url: `http://${LOOPBACK}:${port}`,
    command: [process.execPath, CLI, 'sink'],
    cwd: process.cwd(),
    env: { ...env, SECKILL_SINK_METRICS_PORT: String(port) },
    beforeStart: () => void (isReady = false),
    isReady: () => isReady,
  });
  sink.onLog((line) => (isReady ||= line.includes(SINK_READY)));
  return sink;
}
