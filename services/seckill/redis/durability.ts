import type { Database } from './database.js';
import type { RedisNode } from './node.js';

/** What Redis does with a write. A managed Redis may keep any of it to itself: then it is `unknown`. */
export interface Durability {
  appendonly: string;
  appendfsync: string;
  maxmemoryPolicy: string;
  waitsForReplicas: boolean;
}

async function readSettings({ client }: RedisNode): Promise<Partial<Durability>> {
  const [info, config] = await Promise.all([
    client.info().catch(() => ''),
    client.config('GET', 'appendfsync').catch(() => []),
  ]);
  const field = (name: string): string | undefined => new RegExp(`^${name}:(\\S+)`, 'm').exec(info)?.[1];
  return {
    appendonly: { 0: 'no', 1: 'yes' }[field('aof_enabled') ?? ''],
    appendfsync: config[1],
    maxmemoryPolicy: field('maxmemory_policy'),
  };
}

/** Where primaries differ, the answer is that of one which falls short. */
export async function readDurability(database: Database): Promise<Durability> {
  const nodes = await Promise.all(database.topology.primaries().map(readSettings));
  const weakest = (name: keyof Durability, best: string): string => {
    const values = nodes.map((node) => node[name] as string | undefined);
    return values.find((value) => value && value !== best) ?? (values.includes(undefined) ? 'unknown' : best);
  };
  return {
    appendonly: weakest('appendonly', 'yes'),
    appendfsync: weakest('appendfsync', 'always'),
    maxmemoryPolicy: weakest('maxmemoryPolicy', 'noeviction'),
    waitsForReplicas: database.topology.waitsForReplicas,
  };
}

export function refuseEviction({ maxmemoryPolicy }: Durability): void {
  if (maxmemoryPolicy === 'noeviction' || maxmemoryPolicy === 'unknown') return;
  throw new Error(`Redis may evict orders: its maxmemory-policy is ${maxmemoryPolicy}. Set it to noeviction.`);
}
