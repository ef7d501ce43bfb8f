/** What a Redis Cluster node needs in order to come back without harm. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { ask, roleOf } from '../redis/admin.js';
import { clusterNodes, parseClusterNodes } from '../redis/cluster-nodes.js';
import { until } from '../until.js';
import { BUS_OFFSET, LOOPBACK } from './ports.js';
import type { NativeProcess } from './process.js';
import { addressOf } from './redis-node.js';

/** Well past an ordinary failover. */
const PATIENCE_MS = 10_000;

export const hasFiles = (folder: string): boolean =>
  existsSync(join(folder, 'nodes.conf')) && existsSync(join(folder, 'appendonlydir', 'appendonly.aof.manifest'));

/** Each start has new ports. Writes them into what every node remembers of the others. */
export function readdress(nodes: { folder: string; port: number }[]): void {
  const files = nodes
    .map(({ folder, port }) => ({ path: join(folder, 'nodes.conf'), port }))
    .filter(({ path }) => existsSync(path))
    .map((file) => ({ ...file, text: readFileSync(file.path, 'utf8') }));
  const idIn = (text: string): string | undefined =>
    parseClusterNodes(text).find(({ flags }) => flags.includes('myself'))?.id;
  const ports = new Map(files.map(({ text, port }) => [idIn(text), port]));
  for (const { path, text } of files) {
    const updated = text.replace(/^(\w{40}) \S*:\d+@\d+/gm, (unchanged, id: string) => {
      const port = ports.get(id);
      return port ? `${id} ${addressOf(port)}@${port + BUS_OFFSET}` : unchanged;
    });
    writeFileAtomic.sync(path, updated);
  }
}

/**
 * Keeps a node down until another leads its shard. Replicas copy whatever answers at their primary's address, so a
 * primary that came back empty before the others had noticed would wipe them.
 */
export async function awaitSuccessor(folder: string, mates: NativeProcess[], signal: AbortSignal): Promise<void> {
  const impatientAt = performance.now() + PATIENCE_MS;
  const mayStart = async (): Promise<boolean> => {
    const roles = await Promise.all(mates.map(({ url }) => roleOf(url)));
    if (roles.includes('master')) return true;
    const replica = mates[roles.indexOf('slave')];
    const isImpatient = performance.now() > impatientAt;
    if (hasFiles(folder)) return !replica || isImpatient;
    // Replicas that have not seen their primary since they started never stand for election by themselves.
    if (replica && isImpatient) await ask(replica.url, 'CLUSTER', 'FAILOVER', 'TAKEOVER');
    return false;
  };
  await until(`a replica to take over from ${folder}, which has lost its files`, mayStart, { signal, everyMs: 100 });
}

/** A node that lost its files has a new identity: makes it a replica in its old shard. True once it has a place. */
export async function rejoin(node: NativeProcess, mates: NativeProcess[], all: NativeProcess[]): Promise<boolean> {
  const myself = (await clusterNodes(node.url)).find(({ flags }) => flags.includes('myself'));
  if (!myself || myself.flags.includes('slave') || myself.slots.length > 0) return true;
  for (const mate of mates) {
    if ((await roleOf(mate.url)) !== 'master') continue;
    const known = await clusterNodes(mate.url);
    // A handshake can be dropped. Once the node is a replica nothing would repeat it, so it must have ended first.
    if (!known.some(({ id }) => id === myself.id)) {
      await ask(node.url, 'CLUSTER', 'MEET', LOOPBACK, mate.port);
      await ask(mate.url, 'CLUSTER', 'MEET', LOOPBACK, node.port);
      return false;
    }
    await ask(node.url, 'CLUSTER', 'REPLICATE', await ask(mate.url, 'CLUSTER', 'MYID'));
    const ports = all.map(({ port }) => port);
    const former = known.filter(
      ({ id, port, flags }) =>
        id !== myself.id && !flags.includes('handshake') && (port === node.port || !ports.includes(port)),
    );
    await Promise.allSettled(former.flatMap(({ id }) => all.map(({ url }) => ask(url, 'CLUSTER', 'FORGET', id))));
    return true;
  }
  return false;
}
