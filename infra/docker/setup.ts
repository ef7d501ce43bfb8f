/** The one-shot `setup` service. Fills the volumes, so that the stock images of nginx and Redis need no build. */
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { writeNginxConfiguration } from '../nginx/configuration.js';
import { readNginxSettings } from '../nginx/settings.js';
import { loadSecrets } from '../secrets.js';
import { PORTS, runOnce, VOLUMES } from './layout.js';

/** Readable by any user: each volume is mounted only where it is needed. */
const put = (folder: string, name: string, content: string | Buffer): void =>
  writeFileAtomic.sync(join(folder, name), content, { mode: 0o644 });

/** Under Sentinel any of three volumes may hold the latest orders, so neither mode can take over the other's. */
function keepMode(wanted: string): void {
  const path = join(VOLUMES.secrets, 'redis-mode');
  const found = existsSync(path) ? readFileSync(path, 'utf8') : wanted;
  if (found !== wanted) {
    throw new Error(
      `the sales in this project's volumes were stored ${found === 'sentinel' ? 'with' : 'without'} ` +
        'docker-compose.sentinel.yml: start it that way again, or start another project with -p NAME',
    );
  }
  put(VOLUMES.secrets, 'redis-mode', wanted);
}

await runOnce(() => {
  const settings = readNginxSettings(process.env);
  const { redisPassword, postgresPassword } = loadSecrets(VOLUMES.secrets, process.env);
  keepMode(process.env.SECKILL_REDIS_MODE ?? 'single');

  const scripts = new URL('../redis/', import.meta.url);
  for (const name of readdirSync(scripts).filter((name) => /\.(sh|conf)$/.test(name))) {
    put(VOLUMES.redis, name, readFileSync(new URL(name, scripts)));
  }
  put(VOLUMES.redis, 'password', redisPassword);
  // The data nodes, who are another user, note here that they have run before.
  mkdirSync(join(VOLUMES.redis, 'shared'), { recursive: true });
  chmodSync(join(VOLUMES.redis, 'shared'), 0o777);

  put(VOLUMES.postgres, 'password', postgresPassword);

  put(VOLUMES.nginx, 'run-nginx.sh', readFileSync(new URL('./run-nginx.sh', import.meta.url)));
  const addresses = { listen: `0.0.0.0:${PORTS.nginx}`, replicas: [`127.0.0.1:${PORTS.replica}`] };
  writeNginxConfiguration(VOLUMES.nginx, { ...settings, ...addresses, reusePort: true });
  console.log('The secrets and the configuration are in place.');
});
