import { createHash, randomBytes, randomInt } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type Docker from 'dockerode';
import type { ClusterOptions, Role } from '../cluster.js';
import { LOOPBACK } from '../native/ports.js';
import { makeTempFolder, tie } from '../native/reaper.js';
import { runTied } from '../native/run-tied.js';
import { forReplicas, inheritedEnv } from '../replica-settings.js';
import { secretsPath } from '../secrets.js';
import { portOf, VOLUMES } from './layout.js';

const CHECKOUT = fileURLToPath(new URL('../../../', import.meta.url));
const REMOVE_SCRIPT = fileURLToPath(new URL('./remove-project.sh', import.meta.url));

function servicesFor({ redis, with: extras = [], sink }: ClusterOptions): string[] {
  const three = (role: Role): string[] => [1, 2, 3].map((number) => `${role}-${number}`);
  const data = redis === 'sentinel' ? [...three('data'), ...three('sentinel')] : ['data-1'];
  return [
    ...new Set(['nginx', 'replica', ...data, ...three('lock'), ...extras, ...(sink ? ['postgres', 'sink'] : [])]),
  ];
}

/** How the lab's stack differs from a user's: nothing restarts by itself, and this machine can reach every part. */
function overridesFor(options: ClusterOptions): string {
  const services: Record<string, object> = { demo: { entrypoint: ['cat', secretsPath(VOLUMES.secrets)] } };
  for (const service of servicesFor(options)) {
    services[service] = {
      restart: 'no',
      ...(service !== 'nginx' && { ports: [`${LOOPBACK}::${portOf(service)}`] }),
      // Health checks would take CPU from the measurement. These two are waited for by other services.
      ...(!['data-1', 'postgres'].includes(service) && { healthcheck: { interval: '24h' } }),
    };
  }
  // Under /app, a strategy file can import `seckill/strategy`.
  const volumes = (options.strategyFiles ?? []).map((file, index) => {
    if (!existsSync(file)) throw new Error(`cannot use the strategy file ${file}: there is no such file`);
    return { type: 'bind', source: resolve(file), target: `/app/strategy-${index}/${basename(file)}`, read_only: true };
  });
  const files = volumes.map(({ target }) => target).join(',');
  const environment = { ...forReplicas(options.env ?? {}), SECKILL_STRATEGY_FILES: files };
  services.replica = { ...services.replica, volumes, environment };
  // JSON is YAML. Compose would take a single `$` for a variable.
  return JSON.stringify({ services }).replaceAll('$', () => '$$');
}

/** The first three numbers of a /24 for Sentinel's fixed addresses. A user's own stack has 10.213.0. */
async function freeSubnet(engine: Docker): Promise<string> {
  const taken = JSON.stringify((await engine.listNetworks()).map(({ IPAM }) => IPAM));
  const free = Array.from({ length: 254 }, (_, index) => `10.213.${index + 1}`).filter(
    (net) => !taken.includes(`${net}.`),
  );
  return free[randomInt(free.length)]!;
}

/** A compose project of one run's own. It shares no container, volume, setting or image tag with a user's stack. */
export class Project {
  readonly name = `seckill-lab-${randomBytes(4).toString('hex')}`;
  readonly #folder = makeTempFolder();
  readonly #untie = tie('project', this.name);

  /** Builds the image, starts the containers, and resolves with the names of the services that run on. */
  async up(engine: Docker, options: ClusterOptions, port: number): Promise<string[]> {
    const files = ['docker-compose.yml', ...(options.redis === 'sentinel' ? ['docker-compose.sentinel.yml'] : [])];
    if (!existsSync(join(CHECKOUT, files[0]!)))
      throw new Error('the docker driver builds its image from a checkout: run it in a clone');
    const overrides = join(this.#folder.path, 'overrides.yml');
    writeFileSync(overrides, overridesFor(options));
    // In place of the checkout's .env.
    const noSettings = join(this.#folder.path, 'empty.env');
    writeFileSync(noSettings, '');

    const services = servicesFor(options);
    const env = {
      ...inheritedEnv(),
      ...options.env,
      COMPOSE_PROFILES: services.filter((service) => ['zookeeper', 'postgres'].includes(service)).join(','),
      SECKILL_IMAGE: `seckill-lab:${createHash('sha256').update(CHECKOUT).digest('hex').slice(0, 8)}`,
      SECKILL_REPLICAS: String(options.replicas),
      SECKILL_HOST: LOOPBACK,
      SECKILL_PORT: String(port),
      SECKILL_SUBNET: await freeSubnet(engine),
    };
    const flags = ['-p', this.name, '--env-file', noSettings, ...[...files, overrides].flatMap((file) => ['-f', file])];
    const compose = (...args: string[]): Promise<void> =>
      runTied(`docker compose ${args[0]}`, ['docker', 'compose', ...flags, ...args], {
        cwd: CHECKOUT,
        env,
        signal: options.signal,
      });
    await compose('build', 'setup');
    await compose('up', '--detach', '--no-build', ...services);
    return services;
  }

  async remove(): Promise<void> {
    await runTied(`removing the compose project ${this.name}`, ['sh', REMOVE_SCRIPT, this.name], {});
    this.#untie();
    await this.#folder.remove();
  }
}
