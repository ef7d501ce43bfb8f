/** What the compose files and the code that runs in their containers agree on. */
import type { Role } from '../cluster.js';

export const VOLUMES = {
  secrets: '/var/lib/seckill/secrets',
  redis: '/var/lib/seckill/redis',
  nginx: '/var/lib/seckill/nginx',
  postgres: '/var/lib/seckill/postgres',
};

const SERVICE_NUMBER = /-(\d+)$/;

export const PORTS = {
  nginx: 8080,
  replica: 3000,
  data: 6379,
  lock: 6380,
  sentinel: 6379,
  zookeeper: 2181,
  postgres: 5432,
  sink: 9464,
};

/** A service, like a process, is named for its role: `nginx`, `lock-2`. */
export const roleOf = (name: string): Role => name.replace(SERVICE_NUMBER, '') as Role;

/** Lock nodes add their number to the port. */
export const portOf = (name: string): number =>
  PORTS[roleOf(name)] + (roleOf(name) === 'lock' ? Number(SERVICE_NUMBER.exec(name)?.[1]) : 0);

/** Runs the work of a one-shot service, and reports a failure as the CLI does. */
export async function runOnce(work: () => void | Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    console.error(`seckill: ${(error as Error).message}`);
    process.exit(2);
  }
}
