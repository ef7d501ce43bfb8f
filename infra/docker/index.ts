/** The Docker driver: the compose files that users run, under a project name of its own. */
import type Docker from 'dockerode';
import type { Cluster, ClusterOptions, ClusterProcess, Role } from '../cluster.js';
import { claimFreePort, LOOPBACK } from '../native/ports.js';
import { readNginxSettings } from '../nginx/settings.js';
import { zookeeperStatus } from '../probes.js';
import { createRedisControl } from '../redis/control.js';
import { preferGiven, type Secrets } from '../secrets.js';
import { VERSION_COMMANDS, versionIn } from '../versions.js';
import { ContainerProcess, execIn, outputOf } from './container.js';
import { connectEngine } from './engine.js';
import { roleOf } from './layout.js';
import { Project } from './project.js';

async function findProcesses(engine: Docker, project: string, services: string[], env: NodeJS.ProcessEnv) {
  const listed = await engine.listContainers({
    all: true,
    filters: { label: [`com.docker.compose.project=${project}`] },
  });
  const containers = listed.map(({ Id, Labels }) => ({
    container: engine.getContainer(Id),
    service: Labels['com.docker.compose.service']!,
    number: Labels['com.docker.compose.container-number']!,
  }));
  // The lab's stack has no demo sales: that service prints the generated secrets instead.
  const printed = await outputOf(containers.find(({ service }) => service === 'demo')!.container);
  const secrets = preferGiven(JSON.parse(printed) as Secrets, env);
  const all = containers
    .filter(({ service }) => services.includes(service))
    .map(({ container, service, number }) => {
      const name = service === 'replica' ? `replica-${number}` : service;
      return new ContainerProcess(name, roleOf(service), container, secrets);
    })
    .sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
  return { all, secrets };
}

async function readVersions(engine: Docker, all: ContainerProcess[]): Promise<Record<string, string>> {
  const versions: Record<string, string> = { docker: (await engine.version()).Version };
  const node = { program: 'node', role: 'replica', command: ['node', '--version'] };
  for (const { program, role, command } of [node, ...VERSION_COMMANDS]) {
    const running = all.find((each) => each.role === role);
    if (running) versions[program] = versionIn(await execIn(running.container, command));
  }
  const zookeeper = all.find(({ role }) => role === 'zookeeper');
  if (zookeeper) versions.zookeeper = versionIn(await zookeeperStatus(await zookeeper.url()));
  return versions;
}

export async function startDockerCluster(options: ClusterOptions): Promise<Cluster> {
  const { redis: mode = 'single', env = {}, signal } = options;
  if (mode === 'cluster') throw new Error('Redis Cluster runs only on the native driver');
  readNginxSettings(env);
  const engine = await connectEngine();
  const { port, release } = await claimFreePort();
  const project = new Project();
  let all: ContainerProcess[] = [];
  let stopped: Promise<void> | undefined;
  const stop = (): Promise<void> =>
    (stopped ??= project.remove().finally(() => {
      for (const each of all) each.detach();
      release();
    }));

  try {
    const services = await project.up(engine, options, port);
    const found = await findProcesses(engine, project.name, services, env);
    all = found.all;
    await Promise.all(all.map((each) => each.ready(signal).then(() => each.attach())));
    const parts = {
      processes: (role?: Role) => all.filter((each) => role === undefined || each.role === role),
      urlOf: (process: ClusterProcess) => (process as ContainerProcess).url(),
    };
    const redis = createRedisControl(mode, parts);
    const [versions] = await Promise.all([readVersions(engine, all), redis.whole()]);
    const { operatorToken, buyerSecret } = found.secrets;
    return {
      driver: 'docker',
      url: `http://${LOOPBACK}:${port}`,
      operatorToken,
      buyerSecret,
      versions,
      redis,
      ...parts,
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
