/** What the compose files and the code that runs in their containers agree on. */

export const VOLUMES = {
  secrets: '/var/lib/seckill/secrets',
  redis: '/var/lib/seckill/redis',
  nginx: '/var/lib/seckill/nginx',
  postgres: '/var/lib/seckill/postgres',
};

export const PORTS = {
  nginx: 8080,
  replica: 3000,
  data: 6379,
  lock: 6379,
  sentinel: 6379,
  zookeeper: 2181,
  postgres: 5432,
  sink: 9464,
};

/** Runs the work of a one-shot service, and reports a failure as the CLI does. */
export async function runOnce(work: () => void | Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    console.error(`seckill: ${(error as Error).message}`);
    process.exit(2);
  }
}
