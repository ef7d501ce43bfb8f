import type { RedisControl, RedisMode } from '../cluster.js';
import { SENTINEL_NAME } from '../redis/admin.js';
import { createRedisControl } from '../redis/control.js';
import { newSecret } from '../secrets.js';
import { startAll, startFleet, type Fleet, type Running } from './fleet.js';
import { LOOPBACK } from './ports.js';
import { urlOf, type NativeProcess } from './process.js';
import { launchCluster } from './redis-cluster.js';
import { addRedisNode } from './redis-node.js';
import { launchSentinel } from './redis-sentinel.js';

export interface RedisAddress {
  mode: RedisMode;
  /** As `SECKILL_REDIS_URL` takes it: the node, the sentinels or the cluster's nodes, with commas between. */
  url: string;
  /** The same, as ioredis takes `sentinels` or a cluster's startup nodes. */
  seeds: { host: string; port: number }[];
  /** Of data nodes and sentinels alike. */
  password: string;
  sentinelName: string;
  control: RedisControl;
}

/** `count` servers that know nothing of each other. */
export async function launchIndependent(
  fleet: Fleet,
  password: string,
  role: 'data' | 'lock' = 'data',
  count = 1,
): Promise<NativeProcess[]> {
  const nodes = (await fleet.freePorts(count)).map((port, index) =>
    addRedisNode(fleet, { name: `${role}-${index + 1}`, role, port, password, script: ['start-node.sh', role] }),
  );
  await startAll(nodes);
  return nodes;
}

const launchers = { single: launchIndependent, sentinel: launchSentinel, cluster: launchCluster };

export async function launchRedis(fleet: Fleet, mode: RedisMode, password: string): Promise<RedisAddress> {
  const seeds = await launchers[mode](fleet, password);
  return {
    mode,
    url: seeds.map(({ url }) => url).join(','),
    seeds: seeds.map(({ port }) => ({ host: LOOPBACK, port })),
    password,
    sentinelName: SENTINEL_NAME,
    control: createRedisControl(mode, { processes: (role) => fleet.processes(role), urlOf }),
  };
}

export type RunningRedis = RedisAddress & Running;

/** Redis alone, on free ports, in a temporary folder unless one is given. */
export function startRedis(mode: RedisMode = 'single', { folder }: { folder?: string } = {}): Promise<RunningRedis> {
  return startFleet((fleet) => launchRedis(fleet, mode, newSecret()), { folder });
}
