/** The native driver: every part of the cluster is a process on this machine. */
import { resolve } from 'node:path';
import type { Cluster, ClusterOptions, RedisMode, Role } from '../cluster.js';
import { readNginxSettings } from '../nginx/settings.js';
import { forReplicas } from '../replica-settings.js';
import { loadSecrets } from '../secrets.js';
import { modeFor, takeFolder } from './data-folder.js';
import { startAll, startFleet, type Fleet } from './fleet.js';
import { addNginx, claimEntrance } from './nginx.js';
import { LOOPBACK } from './ports.js';
import { launchPostgres } from './postgres.js';
import { urlOf, type NativeProcess } from './process.js';
import { launchIndependent, launchRedis } from './redis.js';
import { addReplicas, addSink } from './services.js';
import { supervise, type Supervisor } from './supervise.js';
import { readVersions } from './versions.js';
import { launchZooKeeper } from './zookeeper.js';

export interface NativeOptions extends ClusterOptions {
  /** Kept after `stop`. Without it the data is temporary. With it, `redis` defaults to the mode that it holds. */
  dataFolder?: string;
  /** nginx's: a free one on 127.0.0.1 by default. */
  port?: number;
  host?: string;
  /** Restarts whatever dies. */
  supervise?: Supervisor;
  /** Run by Node in place of `seckill serve`, with the same variables. It is ready when `/readyz` answers 200. */
  replicaScript?: string;
  /** Called once the folder is this cluster's, before any process starts. */
  onFolder?: (folder: string) => void;
  /** Hears every line of every process, from its first. */
  onLog?: (name: string, line: string) => void;
}

export interface NativeCluster extends Cluster {
  readonly folder: string;
  readonly redisMode: RedisMode;
  processes(role?: Role): NativeProcess[];
}

const LOCK_NODES = 3;

export function startNativeCluster(options: NativeOptions): Promise<NativeCluster> {
  return startFleet((fleet) => launch(fleet, options), { folder: options.dataFolder, signal: options.signal });
}

async function launch(fleet: Fleet, options: NativeOptions) {
  const { env = {}, strategyFiles = [] } = options;
  const nginxSettings = readNginxSettings(env);
  if (options.dataFolder !== undefined) await takeFolder(fleet);
  const entrance = await claimEntrance(fleet, options.host, options.port);
  const redisMode = modeFor(fleet.folder, options.redis);
  const { operatorToken, buyerSecret, redisPassword, postgresPassword } = loadSecrets(fleet.folder, env);
  options.onFolder?.(fleet.folder);

  fleet.on('added', (added) => {
    if (options.onLog) added.onLog((line) => options.onLog?.(added.name, line));
    if (options.supervise) supervise(added, options.supervise, fleet.signal);
  });
  const ports = await fleet.freePorts(options.replicas);
  const nginx = addNginx(
    fleet,
    entrance,
    ports.map((port) => `${LOOPBACK}:${port}`),
    nginxSettings,
  );
  const [redis, locks, zookeeper, postgres] = await Promise.all([
    launchRedis(fleet, redisMode, redisPassword),
    launchIndependent(fleet, redisPassword, 'lock', LOCK_NODES),
    options.with?.includes('zookeeper') ? launchZooKeeper(fleet) : undefined,
    options.with?.includes('postgres') || options.sink ? launchPostgres(fleet, postgresPassword) : undefined,
  ]);

  const settings = {
    ...forReplicas(env),
    SECKILL_OPERATOR_TOKEN: operatorToken,
    SECKILL_BUYER_SECRET: buyerSecret,
    SECKILL_REDIS_URL: redis.url,
    SECKILL_REDIS_MODE: redis.mode,
    SECKILL_LOCK_URLS: locks.map(({ url }) => url).join(','),
    ...(zookeeper && { SECKILL_ZOOKEEPER_URL: zookeeper.url }),
    ...(postgres && { SECKILL_POSTGRES_URL: postgres.url }),
    ...(strategyFiles.length > 0 && { SECKILL_STRATEGY_FILES: strategyFiles.map((file) => resolve(file)).join(',') }),
  };
  const replicas = addReplicas(fleet, ports, settings, options.replicaScript);
  const sinks = options.sink ? [await addSink(fleet, { ...settings, SECKILL_URL: entrance.url })] : [];
  const [versions] = await Promise.all([readVersions(fleet), startAll([...replicas, ...sinks])]);
  // Last, so that the port opens only when a request can be served.
  await nginx.start();

  const { url } = entrance;
  return {
    driver: 'native' as const,
    url,
    operatorToken,
    buyerSecret,
    versions,
    redisMode,
    redis: redis.control,
    urlOf,
  };
}
