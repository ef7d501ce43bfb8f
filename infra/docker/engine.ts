import Docker from 'dockerode';
import { execa } from 'execa';

/** Connects to the engine that the `docker` command uses. Throws one line if there is none, or no compose. */
export async function connectEngine(): Promise<Docker> {
  const docker = (...args: string[]) => execa('docker', args, { reject: false, timeout: 20_000 });
  const [engine, compose, context] = await Promise.all([
    docker('version', '--format', '{{.Server.Version}}'),
    docker('compose', 'version'),
    docker('context', 'inspect', '--format', '{{.Endpoints.docker.Host}}'),
  ]);
  if (engine.code === 'ENOENT') throw new Error('no Docker engine: the docker command is not installed');
  if (engine.failed)
    throw new Error(`no Docker engine: ${engine.stderr.trim().split('\n')[0] || 'it does not answer'}`);
  if (compose.failed) throw new Error('`docker compose` is not installed');
  // dockerode knows DOCKER_HOST, but not the contexts through which Docker Desktop and Colima are reached.
  const endpoint = process.env.DOCKER_HOST || context.stdout;
  if (endpoint.startsWith('unix://')) return new Docker({ socketPath: endpoint.slice('unix://'.length) });
  // Left to its default, dockerode would talk to one engine while compose talked to another.
  if (!process.env.DOCKER_HOST) throw new Error(`the Docker context is at ${endpoint}: set DOCKER_HOST to that`);
  return new Docker();
}
