// What is good for any Node server is no merit of ours, so the baselines have it too.
import '../../../services/seckill/tune-v8.js';
import { fastify, type FastifyInstance } from 'fastify';

/** A baseline in a replica's place: plain Fastify, with no validation, no log and no hook. */
export async function serveBaseline(addRoutes: (app: FastifyInstance) => void): Promise<void> {
  const app = fastify();
  app.get('/readyz', () => ({ ok: true }));
  addRoutes(app);
  await app.listen({ host: process.env.SECKILL_HOST, port: Number(process.env.SECKILL_PORT), backlog: 8192 });
}
