import { readFileSync } from 'node:fs';
import pg from 'pg';

export const sql = (name: string): string => readFileSync(new URL(`./sql/${name}.sql`, import.meta.url), 'utf8');

export const CONNECTIONS = 4;
const STATEMENT_MS = 120_000;
const tables = ['orders', 'orphaned_orders', 'sink_cursors'];

export async function inTransaction<T>(pool: pg.Pool, work: (client: pg.PoolClient) => Promise<T>): Promise<T> {
  const client = await pool.connect();
  try {
    // A sink that freezes in here must not hold up another for good.
    await client.query("begin; set local idle_in_transaction_session_timeout = '30s'");
    const result = await work(client);
    await client.query('commit');
    return result;
  } finally {
    // Closing the connection rolls back whatever is still open.
    client.release(true);
  }
}

/** Connects, and creates the tables where there are none. */
export async function openDatabase(url: string, schema?: string): Promise<pg.Pool> {
  if (!/^postgres(ql)?:\/\//.test(url)) throw new Error('--postgres must look like postgres://user@host:5432/database');
  const pool = new pg.Pool({
    connectionString: url,
    max: CONNECTIONS,
    application_name: 'seckill-sink',
    connectionTimeoutMillis: 5000,
    // For a server that has gone silent. One that is alive gives up first.
    query_timeout: STATEMENT_MS + 5000,
    keepAlive: true,
    // eslint-disable-next-line @typescript-eslint/no-misused-promises -- the pool awaits it, though its types say void
    onConnect: (client) => prepareSession(client, schema),
  });
  // A connection that breaks fails its next query. Unheard, these events would end the process instead.
  pool.on('error', () => {});
  pool.on('connect', (client) => client.on('error', () => {}));
  try {
    await inTransaction(pool, (client) => createTables(client, schema));
    return pool;
  } catch (cause) {
    await pool.end();
    const { message, code } = cause as NodeJS.ErrnoException;
    throw new Error(`cannot use PostgreSQL: ${message || code}`, { cause });
  }
}

/**
 * pg's own time-out only hangs up, which a backend that waits for a lock does not notice. Behind a locked table, each
 * retry would take one more of the database's connections.
 */
async function prepareSession(client: pg.ClientBase, schema?: string): Promise<void> {
  await client.query(`set statement_timeout = ${STATEMENT_MS}`);
  if (schema) await client.query(`set search_path = ${pg.escapeIdentifier(schema)}`);
}

async function createTables(client: pg.PoolClient, schema?: string): Promise<void> {
  await client.query("select pg_advisory_xact_lock(hashtext('seckill-sink'))");
  const { rows } = await client.query<{ encoding: string; schema: string | null; found: string[] }>(
    `select current_setting('server_encoding') as encoding, current_schema() as schema,
       array(select name from unnest($1::text[]) as name where to_regclass(name) is not null) as found`,
    [tables],
  );
  const { encoding, found, schema: current } = rows[0]!;
  if (encoding !== 'UTF8') throw new Error(`the database is in ${encoding}, and buyers' names need UTF8`);
  if (found.length === tables.length) return;
  if (found.length > 0) {
    const missing = tables.filter((name) => !found.includes(name));
    throw new Error(
      `it has ${found.join(' and ')} without the sink's ${missing.join(' and ')}, and is left as it is. ` +
        'Give the sink a schema of its own with --schema.',
    );
  }
  if (schema && !current) await client.query(`create schema ${pg.escapeIdentifier(schema)}`);
  await client.query(sql('create-tables'));
}
