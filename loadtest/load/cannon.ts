import autocannon from 'autocannon';
import type { Buyers, Purchase } from './buyers.js';
import { replyTimeoutMs } from './client.js';
import { noReply, readReply, type Reply } from './reply.js';

/** autocannon ends a connection, rather than write on it again, once it has written `responseMax` requests. */
type Connection = autocannon.Client & { responseMax: number };

export interface Volley {
  url: string;
  buyers: Buyers;
  /** The first request of each connection. */
  first: Purchase[];
  next: () => Purchase | undefined;
  /** Takes over a connection's place in the load, beginning with the request that it left unfinished, if any. */
  handOver: (unfinished?: { purchase: Purchase; pauseMs: number }) => void;
}

/**
 * Fires requests through autocannon, and accounts for each. Left to itself, autocannon forgets a request whose
 * connection closes and writes the next one at once. So a connection is allowed one more request only after a reply.
 */
export async function fire(volley: Volley): Promise<void> {
  const first = [...volley.first];
  await autocannon({
    url: volley.url,
    connections: first.length,
    amount: first.length,
    timeout: replyTimeoutMs / 1000,
    // It notices its end only on a sampling tick. No figure comes from its clock.
    sampleInt: 10,
    setupClient: (connection) => drive(connection as Connection, first.shift(), volley),
  });
}

function drive(connection: Connection, inFlight: Purchase | undefined, { buyers, next, handOver }: Volley): void {
  function take(purchase: Purchase, reply: Reply, staysOpen: boolean): void {
    inFlight = undefined;
    const heard = buyers.hear(purchase, reply);
    if (!('outcome' in heard)) return handOver({ purchase, pauseMs: heard.pauseMs });
    buyers.attempts.push(heard);
    if (!staysOpen) return handOver();
    inFlight = next();
    if (inFlight) connection.responseMax++;
  }

  const request = {
    setupRequest: (defaults: autocannon.Request) => Object.assign(defaults, buyers.send(inFlight!)),
    onResponse(status: number, body: string, _context: object, headers: Record<string, unknown> = {}) {
      take(inFlight!, readReply(status, body, headers['X-Cache']), headers.Connection !== 'close');
    },
  };
  connection.setRequests([request]);
  (connection as NodeJS.EventEmitter).once('done', () => inFlight && take(inFlight, noReply, false));
}
