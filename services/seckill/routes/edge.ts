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
  return Math.floor(stamp < now ? stamp : now) + limits.deadlineMs;
}

/** Lets nginx repeat this `sold_out`, if the request is of the kind that it caches. */
export function offerToCache(request: FastifyRequest, reply: FastifyReply): void {
  const [arrival, cacheStatus] = edgeHeader(request)?.split(' ') ?? [];
  if (cacheStatus === 'MISS') {
    reply.header('x-accel-redirect', '@first_sold_out');
  } else if (cacheStatus) {
    // Good until the end of the second in which the request arrived, however late this reply is.
    reply.header('x-accel-expires', `@${parseInt(arrival!)}`);
  }
}
