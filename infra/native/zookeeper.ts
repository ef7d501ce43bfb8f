import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { zookeeperServes } from '../probes.js';
import { startFleet, type Fleet, type Running } from './fleet.js';
import { LOOPBACK } from './ports.js';
import { findProgram } from './programs.js';

/** One ZooKeeper server. Its `url` is `host:port`. */
export async function launchZooKeeper(fleet: Fleet): Promise<{ url: string }> {
  const script = findProgram('zookeeper', 'zkServer.sh', 'zkServer');
  const port = await fleet.freePort();
  const url = `zookeeper://${LOOPBACK}:${port}`;
  const cwd = fleet.subfolder('zookeeper');
  const settings = {
    clientPortAddress: LOOPBACK,
    clientPort: port,
    dataDir: './data',
    // A session's time-out is a sale's lease. It expires on a tick, and cannot be shorter than two.
    tickTime: 50,
    maxSessionTimeout: 600_000,
    maxClientCnxns: 0,
    'admin.enableServer': false,
    'autopurge.purgeInterval': 1,
  };
  const configuration = join(cwd, 'zoo.cfg');
  writeFileSync(
    configuration,
    Object.entries(settings)
      .map(([name, value]) => `${name}=${value}\n`)
      .join(''),
  );
  await fleet
    .add({
      name: 'zookeeper',
      role: 'zookeeper',
      url,
      command: [script, 'start-foreground', configuration],
      cwd,
      env: { JMXDISABLE: 'true', SERVER_JVMFLAGS: '-Xmx256m -XX:+UseSerialGC -XX:-UsePerfData' },
      graceMs: 2000,
      isReady: () => zookeeperServes(url),
    })
    .start();
  return { url: `${LOOPBACK}:${port}` };
}

export const startZooKeeper = (): Promise<{ url: string } & Running> => startFleet(launchZooKeeper);
