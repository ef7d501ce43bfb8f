import type { FastifyReply } from 'fastify';

/**
 * Writes a finished JSON reply with only the headers that nginx needs. Purchases and refusals come this way: Fastify's
 * own `send` would add a tenth to what they cost.
 */
export function sendJson(reply: FastifyReply, status: number, json: string): void {
  const { raw } = reply.hijack();
  raw.sendDate = false;
  // HTTP/1.1 keeps a connection open unless told otherwise, as a draining replica does.
  if (raw.shouldKeepAlive && raw.req.httpVersionMinor === 1 && !raw.hasHeader('connection'))
    raw.removeHeader('connection');
  raw.writeHead(status, ['content-type', 'application/json', 'content-length', Buffer.byteLength(json)]).end(json);
}
