import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import type { Server, ServerResponse } from 'node:http';
import { Server as TcpServer } from 'node:net';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { limits } from './limits.js';

/** Longer than nginx keeps an idle connection to a replica. */
const IDLE_MS = 1500;
const GIVE_UP_MS = limits.deadlineMs + 3000;
const REPLY_SENT = 'http.server.response.finish';

const LULL_MS = 100;
const EMPTY_TURN_MS = 0.1;
const PATIENCE_MS = 750;

/**
 * Stops serving without failing a request. Closing an idle connection could cut a request that nginx is just sending on
 * it, and nginx could not know that it bought nothing. So each reply ends its own connection, and nginx closes the rest.
 */
export async function drain(server: Server): Promise<void> {
  await stopListening(server);
  server.prependListener('request', (_request, response: ServerResponse) => response.setHeader('connection', 'close'));
  const idle = setInterval(() => server.closeIdleConnections(), IDLE_MS);
  // The reply to a request that was in hand already leaves its connection open, and nginx may use it again.
  const putOff = (): void => void idle.refresh();
  subscribe(REPLY_SENT, putOff);
  const giveUp = setTimeout(() => server.closeAllConnections(), GIVE_UP_MS);
  await once(server, 'close');
  unsubscribe(REPLY_SENT, putOff);
  clearInterval(idle);
  clearTimeout(giveUp);
}

/**
 * A connection that the kernel has accepted and Node has not is reset when the listener closes. nginx opens them in
 * bursts, so this waits for a lull, and then closes straight after a look at the queue has found it empty.
 */
async function stopListening(server: Server): Promise<void> {
  let accepted = 0;
  server.on('connection', () => accepted++);
  async function untilNoneComeDuring(pause: () => Promise<unknown>, longestMs: number): Promise<void> {
    const giveUpAt = performance.now() + PATIENCE_MS;
    for (let isQuiet = false; !isQuiet && performance.now() < giveUpAt;) {
      const [before, startedAt] = [accepted, performance.now()];
      await pause();
      isQuiet = accepted === before && performance.now() - startedAt < longestMs;
    }
  }
  await untilNoneComeDuring(() => sleep(LULL_MS), Infinity);
  await nextTurn();
  // A turn that had other work looked at the queue too long ago.
  await untilNoneComeDuring(nextTurn, EMPTY_TURN_MS);
  // The HTTP server's own `close` drops idle connections.
  TcpServer.prototype.close.call(server);
}
