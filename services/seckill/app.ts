import { fastify, type FastifyInstance } from 'fastify';
import { refusal } from './errors.js';
import { limits } from './limits.js';
import { livePage } from './live-page/index.js';
import type { Services } from './routes/context.js';
import { addFeedRoutes } from './routes/feeds.js';
import { addKillRoute } from './routes/kill.js';
import { addOpenApi } from './routes/openapi.js';
import { addOrderRoutes } from './routes/orders.js';
import { refuseMalformed, sendError, sendRefusal } from './routes/refusals.js';
import { addSaleRoutes } from './routes/sales.js';
import { addStatusRoutes } from './routes/status.js';
import { parseQuery, useStrictInput } from './routes/validation.js';

export async function createApp(services: Services): Promise<FastifyInstance> {
  const app = fastify({
    bodyLimit: limits.bodyBytes,
    // nginx sends a purchase without a Host, and passes on up to 33 KiB of headers.
    http: { requireHostHeader: false, maxHeaderSize: 40 * 1024 },
    // An id that is too long is refused by its schema, by name, and not by the router.
    routerOptions: { maxParamLength: 1024, querystringParser: parseQuery },
    clientErrorHandler: refuseMalformed,
    frameworkErrors: (error, _request, reply) => void sendError(reply, error, services.logFault),
  });
  // nginx closes the connections that it has no use for, which spares a timer and a header on every request.
  app.server.keepAliveTimeout = 0;
  useStrictInput(app);
  app.setSerializerCompiler(() => JSON.stringify);
  app.setErrorHandler((error, _request, reply) => void sendError(reply, error, services.logFault));
  app.setNotFoundHandler((request, reply) =>
    // nginx adds the CORS headers, to a preflight as to any other reply.
    request.method === 'OPTIONS' ? reply.code(204).send() : sendRefusal(reply, refusal('not_found')),
  );

  await addOpenApi(app);
  for (const addRoutes of [addKillRoute, addSaleRoutes, addFeedRoutes, addOrderRoutes, addStatusRoutes]) {
    addRoutes(app, services);
  }
  await app.register(livePage);
  return app;
}
