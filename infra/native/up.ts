/** A native cluster that lasts: supervised, with logs and `cluster.json` beside its data. */
import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { removeClusterFile, writeClusterFile, type ClusterFile } from '../cluster-file.js';
import { createDemoSales } from '../demo-sales.js';
import { modeFor } from './data-folder.js';
import { startNativeCluster, type NativeCluster, type NativeOptions } from './index.js';
import { LogFiles } from './log-files.js';

export interface UpOptions extends Pick<
  NativeOptions,
  'replicas' | 'port' | 'host' | 'redis' | 'with' | 'signal' | 'onLog'
> {
  dataFolder: string;
  demo: boolean;
  env: NodeJS.ProcessEnv;
  /** Hears of each death and return. */
  onNews: (news: string) => void;
}

export interface Up {
  cluster: NativeCluster;
  demoSales: string[];
  logFolder: string;
  stop: () => Promise<void>;
}

function describe(cluster: NativeCluster): ClusterFile {
  const located = (role: Parameters<NativeCluster['processes']>[0]): { url: string; pid: number }[] =>
    cluster.processes(role).map(({ url, pid }) => ({ url, pid }));
  const { url, operatorToken, buyerSecret } = cluster;
  return {
    url,
    operatorToken,
    buyerSecret,
    nginx: { pid: located('nginx')[0]!.pid },
    replicas: located('replica'),
    redis: (['data', 'lock', 'sentinel'] as const).flatMap((role) => located(role).map((node) => ({ ...node, role }))),
    zookeeper: located('zookeeper')[0],
    postgres: located('postgres')[0],
    sink: located('sink')[0],
  };
}

/** Someone who has set one of these expects it to be used, and would be selling from the wrong store. */
function refuseOtherStores({ env, with: extras = [] }: UpOptions): void {
  const own = ['REDIS', ...extras.map((extra) => extra.toUpperCase())].map((store) => `SECKILL_${store}_URL`);
  const given = own.find((name) => env[name]);
  if (given) throw new Error(`${given} is set, but this command starts its own: unset it, or run \`seckill serve\``);
}

function refuseWaitingForNobody({ env, dataFolder, redis }: UpOptions): void {
  if (z.stringbool().safeParse(env.SECKILL_REDIS_WAIT?.trim()).data && modeFor(dataFolder, redis) === 'single') {
    throw new Error('SECKILL_REDIS_WAIT is on, but one Redis has no replica: unset it, or use --redis sentinel');
  }
}

export async function up(options: UpOptions): Promise<Up> {
  refuseOtherStores(options);
  refuseWaitingForNobody(options);
  const { onNews } = options;
  const dataFolder = resolve(options.dataFolder);
  const logFolder = join(dataFolder, 'logs');
  const logs = new LogFiles(logFolder, (name, error) => onNews(`${name} is no longer logged: ${error.message}`));
  let published: NativeCluster | undefined;

  const cluster = await startNativeCluster({
    ...options,
    dataFolder,
    sink: options.with?.includes('postgres'),
    env: Object.fromEntries(Object.entries(options.env).filter(([name]) => name.startsWith('SECKILL_'))) as Record<
      string,
      string
    >,
    onFolder() {
      // One left by a killed run would say that this one is ready.
      removeClusterFile(dataFolder);
      mkdirSync(logFolder, { recursive: true, mode: 0o700 });
    },
    onLog(name, line) {
      logs.write(name, line);
      options.onLog?.(name, line);
    },
    supervise: {
      onDown: (_, reason) => onNews(`${reason}; starting it again`),
      onBack({ name, pid }) {
        try {
          if (published) writeClusterFile(dataFolder, describe(published));
        } catch (error) {
          onNews(`cluster.json is out of date: ${(error as Error).message}`);
        }
        onNews(`${name} is back (pid ${pid})`);
      },
    },
  });

  async function stop(): Promise<void> {
    published = undefined;
    removeClusterFile(dataFolder);
    await cluster.stop();
    await logs.close();
  }

  try {
    const demoSales = options.demo ? await createDemoSales(cluster) : [];
    writeClusterFile(dataFolder, describe((published = cluster)));
    return { cluster, demoSales, logFolder, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
