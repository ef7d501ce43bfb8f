import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pino } from 'pino';
import type { Registry } from 'prom-client';
import { openDatabase } from './database.js';
import { type Api, Feed } from './feed.js';
import { OrderTable } from './order-table.js';
import { Progress } from './progress.js';
import { Sink } from './sink.js';

export interface SinkOptions {
  api: Api;
  postgres: string;
  schema?: string;
  metricsPort?: number;
  metricsHost: string;
}

/** Copies until the process ends. Rejects if it cannot start, or if the cluster refuses its token. */
export async function runSink({ api, postgres, schema, metricsPort, metricsHost }: SinkOptions): Promise<never> {
  const log = pino({ name: 'sink' });
  const progress = new Progress(log);
  const pool = await openDatabase(postgres, schema);
  let server: Server | undefined;
  try {
    if (metricsPort !== undefined) server = await serveMetrics(progress.registry, metricsPort, metricsHost);
    log.info({ metricsPort: (server?.address() as AddressInfo | undefined)?.port }, 'sink ready');
    return await new Sink(new Feed(api), new OrderTable(pool), progress).run();
  } finally {
    server?.close();
    await pool.end();
  }
}

async function serveMetrics(registry: Registry, port: number, host: string): Promise<Server> {
  const server = createServer((request, response) => {
    if (request.url?.split('?')[0] !== '/metrics') return void response.writeHead(404).end();
    void registry.metrics().then((text) => response.setHeader('content-type', registry.contentType).end(text));
  });
  await once(server.listen(port, host), 'listening').catch((cause: Error) => {
    throw new Error(`cannot serve metrics: ${cause.message}`, { cause });
  });
  return server;
}
