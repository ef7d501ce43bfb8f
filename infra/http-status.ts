import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';

/** Asks on a connection of its own, so that none is left open to delay a server's exit. */
export async function statusOf(url: string): Promise<number | undefined> {
  const request = get(url, { agent: false, signal: AbortSignal.timeout(2000) }).on('error', () => {});
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  return response.resume().statusCode;
}

export async function isServing(url: string): Promise<true> {
  const status = await statusOf(`${url}/readyz`);
  if (status !== 200) throw new Error(`/readyz answers ${status}`);
  return true;
}
