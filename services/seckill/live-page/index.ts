import { readFile } from 'node:fs/promises';
import type { FastifyInstance } from 'fastify';

const files = [
  ['/', 'page.html', 'text/html'],
  ['/live/page.css', 'page.css', 'text/css'],
  ['/live/page.browser.js', 'page.browser.js', 'text/javascript'],
  ['/live/card.browser.js', 'card.browser.js', 'text/javascript'],
  ['/live/buying.browser.js', 'buying.browser.js', 'text/javascript'],
] as const;

const headers = {
  'content-security-policy': "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-cache',
};

/** The page at `/`. It is static and calls the API with no token, so it can show no more than anyone may see. */
export async function livePage(app: FastifyInstance): Promise<void> {
  for (const [url, file, type] of files) {
    const content = await readFile(new URL(file, import.meta.url));
    app.get(url, { schema: { hide: true } }, (_request, reply) =>
      reply.headers(headers).type(`${type}; charset=utf-8`).send(content),
    );
  }
}
