/** The floor: what nginx and Fastify cost when there is nothing to do. */
import { serveBaseline } from './serve.js';

await serveBaseline((app) => {
  app.post('/buy', (_request, reply) => void reply.code(201).send({ ok: true }));
  app.route({ method: ['PUT', 'DELETE'], url: '/sales/:id', handler: () => ({}) });
});
