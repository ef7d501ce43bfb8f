import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ask } from '../redis/admin.js';
import { SLOTS } from '../redis/cluster-nodes.js';
import { awaitWhole } from '../redis/whole.js';
import { until } from '../until.js';
import { startAll, type Fleet } from './fleet.js';
import { BUS_OFFSET, LOOPBACK } from './ports.js';
import type { NativeProcess } from './process.js';
import { awaitSuccessor, hasFiles, readdress, rejoin } from './redis-cluster-restart.js';
import { addRedisNode, urlsOf } from './redis-node.js';

const SHARDS = 3;
const NODES = 9;
const DIRECTIVES = [
  'cluster-enabled yes',
  'cluster-node-timeout 2000',
  // Sales on the other shards go on while one fails over.
  'cluster-require-full-coverage no',
  // Replicas stay with their shard, also when it has given its last slot away.
  'cluster-allow-replica-migration no',
];

/** Three primaries with two replicas each: `data-1` leads `data-4` and `data-7` at first, and so on. */
export async function launchCluster(fleet: Fleet, password: string): Promise<NativeProcess[]> {
  const foundedFile = join(fleet.folder, 'founded');
  const folderOf = ({ name }: NativeProcess): string => join(fleet.folder, name);
  const shardOf = (index: number): NativeProcess[] => nodes.filter((_, other) => other % SHARDS === index % SHARDS);
  let isRunning = false;

  const nodes = (await fleet.freePorts(NODES, [BUS_OFFSET])).map((port, index) => {
    const mates = (): NativeProcess[] => shardOf(index).filter((mate) => mate !== node);
    const node: NativeProcess = addRedisNode(fleet, {
      name: `data-${index + 1}`,
      role: 'data',
      port,
      password,
      script: ['start-node.sh', 'data', ...DIRECTIVES],
      beforeStart: (signal) => (isRunning ? awaitSuccessor(folderOf(node), mates(), signal) : undefined),
      hasJoined: async () => !isRunning || rejoin(node, mates(), nodes),
    });
    return node;
  });

  if (existsSync(foundedFile)) {
    readdress(nodes.map((node) => ({ folder: folderOf(node), port: node.port })));
    await startAll(nodes.filter((node) => hasFiles(folderOf(node))));
  } else {
    // An earlier start may have been interrupted halfway through forming the cluster. It sold nothing.
    for (const node of nodes) writeFileSync(join(folderOf(node), 'nodes.conf'), '');
    await startAll(nodes);
    await form(nodes, fleet.signal);
  }
  isRunning = true;
  await startAll(nodes);
  await awaitWhole('cluster', urlsOf(fleet), fleet.signal);
  writeFileSync(foundedFile, '');
  return nodes;
}

async function form(nodes: NativeProcess[], signal: AbortSignal): Promise<void> {
  const primaries = nodes.slice(0, SHARDS);
  for (const [shard, { url }] of primaries.entries()) {
    const firstSlot = (of: number): number => Math.round((of * SLOTS) / SHARDS);
    await ask(url, 'CLUSTER', 'ADDSLOTSRANGE', firstSlot(shard), firstSlot(shard + 1) - 1);
  }
  for (const [index, { url }] of nodes.entries()) await ask(url, 'CLUSTER', 'SET-CONFIG-EPOCH', index + 1);
  // Introducing every pair is quicker than waiting for gossip.
  await Promise.all(
    nodes.flatMap(({ url }, index) =>
      nodes.slice(0, index).map(({ port }) => ask(url, 'CLUSTER', 'MEET', LOOPBACK, port)),
    ),
  );
  const ids = await Promise.all(primaries.map(({ url }) => ask(url, 'CLUSTER', 'MYID')));
  for (const [index, { name, url }] of nodes.slice(SHARDS).entries()) {
    await until(`${name} to meet its primary`, () => ask(url, 'CLUSTER', 'REPLICATE', ids[index % SHARDS]!), {
      signal,
    });
  }
}
