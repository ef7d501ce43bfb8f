import { fileURLToPath } from 'node:url';
import { redisAnswers } from '../probes.js';
import { LOAD_MS, type RedisUrls } from '../redis/whole.js';
import { redisUrl } from '../store-urls.js';
import type { Fleet } from './fleet.js';
import { LOOPBACK } from './ports.js';
import type { NativeProcess, ProcessSpec } from './process.js';
import { findProgram } from './programs.js';

interface RedisNodeSpec extends Pick<ProcessSpec, 'name' | 'role' | 'env' | 'beforeStart'> {
  port: number;
  password: string;
  /** A script in `infra/redis`, and its arguments. */
  script: [string, ...string[]];
  /** Asked once the server answers. */
  hasJoined?: () => Promise<boolean>;
}

export const addressOf = (port: number): string => `${LOOPBACK}:${port}`;

export const urlsOf = (fleet: Fleet): RedisUrls => ({
  data: fleet.processes('data').map(({ url }) => url),
  sentinels: fleet.processes('sentinel').map(({ url }) => url),
});

export function addRedisNode(fleet: Fleet, spec: RedisNodeSpec): NativeProcess {
  const { port, password, script, hasJoined, env, ...rest } = spec;
  const [file, ...args] = script;
  findProgram('redis', 'redis-server');
  const url = redisUrl(addressOf(port), password);
  return fleet.add({
    ...rest,
    url,
    command: ['/bin/sh', fileURLToPath(new URL(`../redis/${file}`, import.meta.url)), ...args],
    cwd: fleet.subfolder(spec.name),
    env: { ...env, REDISCLI_AUTH: password, SELF: addressOf(port) },
    // Every acknowledged write is on disk already, so nothing is lost by not waiting longer.
    graceMs: 2000,
    readyMs: LOAD_MS,
    beforeStart(signal) {
      fleet.subfolder(spec.name);
      return spec.beforeStart?.(signal);
    },
    isReady: async () => (await redisAnswers(url)) && ((await hasJoined?.()) ?? true),
  });
}
