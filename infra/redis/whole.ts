/** Whether a replicated Redis could lose its primary now, and go on. */
import type { RedisMode } from '../cluster.js';
import { until } from '../until.js';
import { ask, roleOf, SENTINEL_NAME, withRedis } from './admin.js';
import { clusterNodes } from './cluster-nodes.js';

/** Loading or copying millions of orders takes minutes. */
export const LOAD_MS = 600_000;
const REPLICAS_PER_PRIMARY = 2;

export interface RedisUrls {
  data: string[];
  sentinels: string[];
}

/** Sentinel describes a server as a flat list of names and values. */
export const fieldOf = (fields: string[], name: string): string | undefined => fields[fields.indexOf(name) + 1];

/** PUBLISH is replicated like a write, and leaves no key behind. */
async function isReplicaOrReplicated(url: string): Promise<boolean> {
  if ((await roleOf(url)) === 'slave') {
    // A replica that has copied its primary holds nothing on disk until it has rewritten its file.
    const info = await ask(url, 'INFO', 'replication', 'persistence');
    return ['master_link_status:up', 'aof_rewrite_in_progress:0', 'aof_rewrite_scheduled:0'].every((line) =>
      info.includes(line),
    );
  }
  return withRedis(url, async (redis) => {
    await redis.publish('seckill:replicated', '');
    return (await redis.wait(REPLICAS_PER_PRIMARY, 100)) >= REPLICAS_PER_PRIMARY;
  });
}

function canFailOver(sentinelUrl: string): Promise<boolean> {
  return withRedis(sentinelUrl, async (sentinel) => {
    await sentinel.call('SENTINEL', 'CKQUORUM', SENTINEL_NAME);
    const primary = (await sentinel.call('SENTINEL', 'MASTER', SENTINEL_NAME)) as string[];
    const replicas = (await sentinel.call('SENTINEL', 'REPLICAS', SENTINEL_NAME)) as string[][];
    const eligible = replicas.filter(
      (fields) => fieldOf(fields, 'flags') === 'slave' && fieldOf(fields, 'role-reported') === 'slave',
    );
    return fieldOf(primary, 'flags') === 'master' && eligible.length >= REPLICAS_PER_PRIMARY;
  });
}

async function seesWholeCluster(url: string, size: number): Promise<boolean> {
  const replicas = (await clusterNodes(url)).filter(({ flags }) => flags.includes('slave') && !flags.includes('fail'));
  const expected = (size * REPLICAS_PER_PRIMARY) / (REPLICAS_PER_PRIMARY + 1);
  return replicas.length >= expected && (await ask(url, 'CLUSTER', 'INFO')).includes('cluster_state:ok');
}

export async function awaitWhole(
  mode: RedisMode,
  { data, sentinels }: RedisUrls,
  signal?: AbortSignal,
  timeoutMs = LOAD_MS,
): Promise<void> {
  const checks = [
    ...data.map((url) => () => (mode === 'single' ? ask(url, 'PING') : isReplicaOrReplicated(url))),
    ...sentinels.map((url) => () => canFailOver(url)),
    ...(mode === 'cluster' ? data.map((url) => () => seesWholeCluster(url, data.length)) : []),
  ];
  const allPass = async (): Promise<boolean> => {
    for (const check of checks) if (!(await check())) return false;
    return true;
  };
  await until('every Redis node to be up and in step', allPass, { signal, timeoutMs, everyMs: 50 });
}
