import { join } from 'node:path';
import { awaitWhole } from '../redis/whole.js';
import { startAll, type Fleet } from './fleet.js';
import type { NativeProcess } from './process.js';
import { findProgram } from './programs.js';
import { addRedisNode, addressOf, urlsOf } from './redis-node.js';

/** A primary, two replicas and three sentinels. Resolves with the sentinels, once a failover is possible. */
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
  await awaitWhole('sentinel', urlsOf(fleet), fleet.signal);
  return sentinels;
}
