import { once } from 'node:events';
import type { Server, ServerResponse } from 'node:http';
import { Server as TcpServer } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { limits } from './limits.js';

/** Longer than nginx keeps an idle connection to a replica. */
const IDLE_MS = 1500;
const GIVE_UP_MS = limits.deadlineMs + 3000;

/**
 * Stops serving without failing a request. Closing an idle connection could cut a request that nginx is just sending on
 * it, and nginx could not know that it bought nothing. So each reply ends its own connection, and nginx closes the rest.
 */
export async function drain(server: Server): Promise<void> {
  await acceptBacklog(server);
  // The HTTP server's own `close` drops idle connections.
  TcpServer.prototype.close.call(server);
  server.prependListener('request', (_request, response: ServerResponse) => response.setHeader('connection', 'close'));
  const idle = setInterval(() => server.closeIdleConnections(), IDLE_MS);
  const giveUp = setTimeout(() => server.closeAllConnections(), GIVE_UP_MS);
  await once(server, 'close');
  clearInterval(idle);
  clearTimeout(giveUp);
}

/** Connections that the kernel has accepted and Node has not are reset when the listener closes. */
async function acceptBacklog(server: Server): Promise<void> {
  const giveUpAt = performance.now() + IDLE_MS;
  let hasAccepted = true;
  server.on('connection', () => (hasAccepted = true));
  await nextTurn();
  while (hasAccepted && performance.now() < giveUpAt) {
    hasAccepted = false;
    await nextTurn();
  }
}
