import type { Client } from 'pg';

const CONNECT_MS = 2000;
const QUERY_MS = 30_000;

/** Runs `work` on a connection of its own, which fails instead of waiting: the server may be dead or frozen. */
export async function withPostgres<T>(connectionString: string, work: (client: Client) => T | Promise<T>): Promise<T> {
  const { default: pg } = await import('pg');
  const client = new pg.Client({ connectionString, connectionTimeoutMillis: CONNECT_MS, query_timeout: QUERY_MS });
  // The same failure rejects `connect` or the query. Unheard, the event would end the process.
  await client.on('error', () => {}).connect();
  try {
    return await work(client);
  } finally {
    await client.end();
  }
}
