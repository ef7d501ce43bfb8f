import { join } from 'node:path';
import type { Up } from '../infra/native/up.js';

const REDIS = { single: 'one Redis', sentinel: 'Redis Sentinel', cluster: 'Redis Cluster' };
const EXTRA = [
  ['zookeeper', 'ZooKeeper'],
  ['postgres', 'PostgreSQL'],
  ['sink', 'the order sink'],
] as const;

export function clusterBanner({ cluster, demoSales, logFolder }: Up): string {
  const { url, folder, redisMode } = cluster;
  const replicas = cluster.processes('replica').length;
  const parts = ['nginx', `${replicas} replica${replicas === 1 ? '' : 's'}`, REDIS[redisMode], 'three lock nodes'];
  const extras = EXTRA.filter(([role]) => cluster.processes(role).length > 0).map(([, name]) => name);
  const demo = [`  demo     ${demoSales.join(', ')}`, `  try      curl -X POST '${url}/kill?id=10'`];
  return [
    `Seckill is ready at ${url}`,
    `  running  ${[...parts, ...extras].join(', ')}`,
    `  secrets  ${join(folder, 'cluster.json')}`,
    `  logs     ${logFolder}`,
    ...(demoSales.length > 0 ? demo : []),
    'Ctrl-C stops it.',
  ].join('\n');
}
