/** What nginx and a replica tell each other. The other half is in nginx/nginx.conf. */
import type { FastifyReply, FastifyRequest } from 'fastify';
import { limits } from '../limits.js';
import type { RedisClock } from '../redis/clock.js';

/** nginx writes `X-Edge: <seconds at arrival>[ <cache status>]` over anything that the client sent. */
export function edgeHeader(request: FastifyRequest): string | undefined {
  return request.headers['x-edge'] as string | undefined;
}

/** When nginx received the request, by its own clock. NaN if it came straight to the replica. */
export function stampMs(request: FastifyRequest): number {
  return parseFloat(edgeHeader(request) ?? '') * 1000;
}

/** The last moment at which the request may change anything. Time spent waiting for a frozen replica counts. */
export function deadlineOf(request: FastifyRequest, clock: RedisClock): number {
  const now = clock.nowMs();
  const stamp = stampMs(request);
  return Math.floor(stamp > 0 && stamp < now ? stamp : now) + limits.deadlineMs;
}

/** nginx writes a file for each reply that it stores, so of the replies that leave together, one is enough. */
const OFFER_EVERY_MS = 3;
const lastOffer = { cacheKey: '', at: 0 };

/** Lets nginx repeat this `sold_out`, if the request is of the kind that it caches. */
export function offerToCache(request: FastifyRequest, { raw }: FastifyReply, cacheKey: string): void {
  const header = edgeHeader(request) ?? '';
  if (!header.includes(' ') || !isTimeToOffer(cacheKey)) return;
  if (header.endsWith(' MISS')) raw.setHeader('x-accel-redirect', '@first_sold_out');
  // Good until the end of the second in which the request arrived, however late this reply is.
  else raw.setHeader('x-accel-expires', `@${parseInt(header)}`);
}

function isTimeToOffer(cacheKey: string): boolean {
  const at = performance.now();
  if (cacheKey === lastOffer.cacheKey && at - lastOffer.at < OFFER_EVERY_MS) return false;
  Object.assign(lastOffer, { cacheKey, at });
  return true;
}
