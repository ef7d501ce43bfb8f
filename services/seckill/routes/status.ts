import { ApiError, refusal } from '../errors.js';
import { readDurability } from '../redis/durability.js';
import { defaultStrategy } from '../strategies/index.js';
import type { App, Services } from './context.js';
import { edgeHeader, stampMs } from './edge.js';
import * as replies from './replies.js';

/** Past this, a request that has waited its 3 s for a lock would miss its deadline. */
const MAX_EDGE_SKEW_MS = 2000;

/** What a replica says of itself. */
export function addStatusRoutes(
  app: App,
  { replicaName: replica, strategies, database, clock, metrics }: Services,
): void {
  app.get(
    '/strategies',
    { schema: replies.describe('List the strategies', ['anyone'], { 200: replies.strategies }) },
    () => ({
      strategies: strategies.definitions.map((definition) => ({
        name: definition.name,
        summary: definition.summary,
        needs: definition.needs ?? [],
        safeUnder: definition.safeUnder,
        available: strategies.isAvailable(definition),
        default: definition === defaultStrategy,
      })),
    }),
  );

  app.get(
    '/healthz',
    { schema: replies.describe('Is the process alive?', ['anyone'], { 200: replies.health }) },
    () => ({ ok: true }),
  );

  app.get(
    '/readyz',
    {
      schema: replies.describe('Can this replica sell?', ['anyone'], {
        200: replies.readiness,
        503: replies.readiness,
      }),
    },
    async (request, reply) => {
      const notReady = (message: string, details?: object) =>
        reply
          .code(503)
          .header('retry-after', '1')
          .send({ ok: false, replica, ...refusal('unavailable', message), ...details });
      const arrivedAt = performance.now();
      const isConnected = await clock.sync().then(
        () => database.topology.primaries().every((node) => node.isReady),
        () => false,
      );
      if (!isConnected) return notReady('Redis cannot be reached.');

      // One such shard of a Cluster must not take every replica out of service.
      if ((await Promise.all(database.topology.primaries().map((node) => node.lacksReplica()))).every(Boolean)) {
        return notReady('Redis has no replica, and with SECKILL_REDIS_WAIT on, nothing is sold without one.');
      }

      const nginx = Math.round(stampMs(request) - clock.nowMs() + (performance.now() - arrivedAt));
      const clockSkewMs = {
        replica: Math.round(Date.now() - clock.nowMs()),
        nginx: Number.isNaN(nginx) ? undefined : nginx,
      };
      const details = { durability: await readDurability(database), clockSkewMs };
      if (Math.abs(nginx) > MAX_EDGE_SKEW_MS) {
        return notReady(`nginx's clock is ${nginx} ms from Redis's, which breaks the deadline of a request.`, details);
      }
      return { ok: true, replica, ...details };
    },
  );

  app.get('/metrics', { schema: { hide: true } }, (request, reply) => {
    if (edgeHeader(request) !== undefined) throw new ApiError('not_found');
    reply.type(metrics.registry.contentType);
    return metrics.registry.metrics();
  });
}
