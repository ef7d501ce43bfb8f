/** Whether each kind of server is ready. A probe uses a connection of its own, and may throw for "no". */
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { ask } from './redis/admin.js';
import { withPostgres } from './with-postgres.js';

const TIMEOUT_MS = 2000;

async function statusOf(url: string): Promise<number | undefined> {
  const request = get(url, { agent: false, signal: AbortSignal.timeout(TIMEOUT_MS) }).on('error', () => {});
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  return response.resume().statusCode;
}

export async function isServing(url: string): Promise<boolean> {
  const status = await statusOf(`${url}/readyz`);
  if (status !== 200) throw new Error(`/readyz answers ${status}`);
  return true;
}

/** Any answer will do: without a replica, nginx is still up. */
export const nginxAnswers = async (url: string): Promise<boolean> => Boolean(await statusOf(`${url}/healthz`));

export const redisAnswers = async (url: string): Promise<boolean> => (await ask(url, 'PING')) === 'PONG';

export const postgresAnswers = (url: string): Promise<boolean> => withPostgres(url, () => true);

/** ZooKeeper's own account of itself, which names its version and, once it serves, its mode. */
export function zookeeperStatus(url: string): Promise<string> {
  const { hostname, port } = new URL(url);
  const socket = connect({ host: hostname, port: Number(port) });
  socket.setTimeout(TIMEOUT_MS, () => socket.destroy(new Error('ZooKeeper is silent'))).write('srvr');
  return text(socket);
}

export const zookeeperServes = async (url: string): Promise<boolean> => (await zookeeperStatus(url)).includes('Mode: ');
