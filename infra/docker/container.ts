import { PassThrough, type Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import type Docker from 'dockerode';
import type { ClusterProcess, Role } from '../cluster.js';
import { LogLines } from '../log-lines.js';
import { LOOPBACK } from '../native/ports.js';
import { isServing, nginxAnswers, postgresAnswers, redisAnswers, zookeeperServes } from '../probes.js';
import { SINK_READY } from '../replica-settings.js';
import type { Secrets } from '../secrets.js';
import { postgresUrl, redisUrl } from '../store-urls.js';
import { until } from '../until.js';
import { portOf } from './layout.js';

const PROBES = {
  nginx: nginxAnswers,
  replica: isServing,
  data: redisAnswers,
  lock: redisAnswers,
  sentinel: redisAnswers,
  zookeeper: zookeeperServes,
  postgres: postgresAnswers,
};

/** The engine's 304 and 409 say that a container is in the wanted state already. */
function unlessAlready(error: Error & { statusCode?: number }): void {
  if (error.statusCode !== 304 && error.statusCode !== 409) throw error;
}

/** The engine sends a container's two outputs down one connection. */
function split(container: Docker.Container, stream: NodeJS.ReadableStream): [PassThrough, PassThrough] {
  const outputs: [PassThrough, PassThrough] = [new PassThrough(), new PassThrough()];
  (container.modem as Docker['modem']).demuxStream(stream, ...outputs);
  stream.on('error', () => {}).once('close', () => outputs.forEach((output) => output.end()));
  return outputs;
}

/** What a command prints in a running container. */
export async function execIn(container: Docker.Container, command: string[]): Promise<string> {
  const exec = await container.exec({ Cmd: command, AttachStdout: true, AttachStderr: true });
  const outputs = split(container, await exec.start({}));
  return (await Promise.all(outputs.map(text))).join('');
}

export class ContainerProcess implements ClusterProcess {
  readonly #log = new LogLines();
  readonly #secrets: Secrets;
  #attached?: Duplex;

  constructor(
    readonly name: string,
    readonly role: Role,
    readonly container: Docker.Container,
    secrets: Secrets,
  ) {
    this.#secrets = secrets;
  }

  /** The engine chooses a new port at each start. */
  async url(): Promise<string> {
    const { NetworkSettings } = await this.container.inspect();
    const port = NetworkSettings.Ports[`${portOf(this.name)}/tcp`]?.[0]?.HostPort;
    if (!port) throw new Error(`${this.name} is not running`);
    const address = `${LOOPBACK}:${port}`;
    if (['data', 'lock', 'sentinel'].includes(this.role)) return redisUrl(address, this.#secrets.redisPassword);
    if (this.role === 'postgres') return postgresUrl(address, this.#secrets.postgresPassword);
    return `${this.role === 'zookeeper' ? 'zookeeper' : 'http'}://${address}`;
  }

  async start(): Promise<void> {
    // First, so that no line is missed.
    await this.attach();
    await this.container.start().catch(unlessAlready);
    await this.ready();
  }

  async attach(): Promise<void> {
    this.#attached?.destroy();
    this.#attached = (await this.container.attach({ stream: true, stdout: true, stderr: true })) as Duplex;
    for (const output of split(this.container, this.#attached)) this.#log.follow(output);
  }

  async ready(signal?: AbortSignal): Promise<void> {
    const isReadyOrDead = async (): Promise<'ready' | 'dead' | false> => {
      const { State } = await this.container.inspect();
      if (!State.Running) return 'dead';
      if (this.role !== 'sink') return (await PROBES[this.role](await this.url())) && 'ready';
      const since = Date.parse(State.StartedAt) / 1000;
      return (await this.container.logs({ stdout: true, since })).includes(SINK_READY) && 'ready';
    };
    if ((await until(`${this.name} to be ready`, isReadyOrDead, { signal, everyMs: 50 })) === 'dead') {
      throw new Error(
        `${this.name} ended as it started: ${(await outputOf(this.container, 4)).replaceAll('\n', ' | ')}`,
      );
    }
  }

  async kill(signal: 'SIGKILL' | 'SIGTERM' = 'SIGKILL'): Promise<void> {
    await (signal === 'SIGTERM' ? this.container.stop() : this.container.kill()).catch(unlessAlready);
    await this.container.wait();
  }

  async freeze(): Promise<void> {
    await this.container.pause();
  }

  async resume(): Promise<void> {
    if ((await this.container.inspect()).State.Paused) await this.container.unpause();
  }

  onLog(listener: (line: string) => void): () => void {
    return this.#log.listen(listener);
  }

  detach(): void {
    this.#attached?.destroy();
  }
}

/** What a container has printed, or the last `tail` lines of it. */
export async function outputOf(container: Docker.Container, tail?: number): Promise<string> {
  const framed = new PassThrough().end(await container.logs({ stdout: true, stderr: true, ...(tail && { tail }) }));
  return (await Promise.all(split(container, framed).map(text))).join('').trim();
}
