/** The lean script: one auto-pipelined EVALSHA a request, synced once a second, with no order record and no key. */
import { readFileSync } from 'node:fs';
import { Redis } from 'ioredis';
import { serveBaseline } from './serve.js';

const redis = new Redis(process.env.SECKILL_REDIS_URL!, { enableAutoPipelining: true });
await redis.config('SET', 'appendfsync', 'everysec');
const sha = (await redis.script('LOAD', readFileSync(new URL('./lean.lua', import.meta.url)))) as string;

await serveBaseline((app) => {
  app.post<{ Querystring: { id: string; buyer: string } }>('/buy', async ({ query: { id, buyer } }, reply) => {
    const code = await redis.evalsha(sha, 2, `stock:${id}`, `buyers:${id}`, buyer);
    reply.code(code === 'won' ? 201 : 409).send({ code });
  });
  app.put<{ Params: { id: string }; Body: { stock: number } }>('/sales/:id', async ({ params: { id }, body }) => ({
    set: await redis.set(`stock:${id}`, body.stock),
  }));
  app.delete<{ Params: { id: string } }>('/sales/:id', async ({ params: { id } }) => ({
    removed: await redis.unlink(`stock:${id}`, `buyers:${id}`),
  }));
});
