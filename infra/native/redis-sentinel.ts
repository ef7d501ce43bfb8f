import { join } from 'node:path';
import { canFailOver, isReplicated } from '../redis/admin.js';
import { until } from '../until.js';
import { startAll, type Fleet } from './fleet.js';
import type { NativeProcess } from './process.js';
import { findProgram } from './programs.js';
import { addRedisNode, addressOf, LOAD_MS } from './redis-node.js';

/** A primary, two replicas and three sentinels. Resolves with the sentinels once a failover is possible. */
export async function launchSentinel(fleet: Fleet, password: string): Promise<NativeProcess[]> {
  findProgram('redis', 'redis-cli');
  const [dataPorts, sentinelPorts] = await Promise.all([fleet.freePorts(3), fleet.freePorts(3)]);
  const env = {
    DATA_NODES: dataPorts.map(addressOf).join(' '),
    SENTINELS: sentinelPorts.map(addressOf).join(' '),
    FOUNDED: join(fleet.folder, 'founded'),
  };
  const add = (role: 'data' | 'sentinel', script: string, ports: number[]): NativeProcess[] =>
    ports.map((port, index) =>
      addRedisNode(fleet, { name: `${role}-${index + 1}`, role, port, password, env, script: [script] }),
    );
  const sentinels = add('sentinel', 'start-sentinel.sh', sentinelPorts);
  const nodes = add('data', 'join-sentinels.sh', dataPorts);
  await startAll(sentinels);
  await startAll(nodes);

  const options = { signal: fleet.signal, timeoutMs: LOAD_MS, everyMs: 50 };
  for (const { name, url } of sentinels) await until(`${name} to see two replicas`, () => canFailOver(url), options);
  const replicates = ({ url }: NativeProcess): Promise<boolean> => isReplicated(url, 2).catch(() => false);
  await until('Redis to replicate', async () => (await Promise.all(nodes.map(replicates))).includes(true), options);
  return sentinels;
}
