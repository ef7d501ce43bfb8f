import pg from 'pg';
import { limits } from '../../limits.js';
import type { Sale } from '../../strategy.js';
import { localQueues } from './local-queues.js';
import { unlessAborted, type Held } from './steps.js';

const POOL_SIZE = 20;
/** A waiter occupies a connection. One holder and one waiter keep a row busy, and leave the pool to other sales. */
const CONNECTIONS_PER_SALE = 2;

// Replicas that create one table at the same moment would fail on the catalogue's own unique index.
const CREATE_TABLE = `SELECT pg_advisory_xact_lock(hashtext('seckill_sale_locks'));
  CREATE TABLE IF NOT EXISTS seckill_sale_locks (sale text PRIMARY KEY)`;
const ADD_ROW = 'INSERT INTO seckill_sale_locks VALUES ($1) ON CONFLICT DO NOTHING';
const LOCK_ROW = { name: 'lock-row', text: 'SELECT FROM seckill_sale_locks WHERE sale = $1 FOR UPDATE' };

/** A lock for each sale, held by an open transaction on its row. */
export class RowLocks {
  readonly #pool: pg.Pool;
  readonly #queue = localQueues(CONNECTIONS_PER_SALE);
  #hasTable = false;

  constructor(connectionString: string) {
    const waitMs = limits.lockWaitMs;
    this.#pool = new pg.Pool({
      connectionString,
      max: POOL_SIZE,
      connectionTimeoutMillis: waitMs,
      lock_timeout: waitMs,
      query_timeout: waitMs + 500,
    });
    // A broken connection fails its next query. Without these listeners it would end the process.
    this.#pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  }

  async acquire(sale: Sale, signal: AbortSignal): Promise<Held> {
    const turn = await this.#queue(sale, signal);
    const locking = this.#lock(sale.id).then(
      (client) => ({ release: () => unlock(client).finally(turn.release) }),
      (error: unknown) => {
        turn.release();
        throw error;
      },
    );
    return unlessAborted(signal, locking, (late) => void late.release());
  }

  close(): Promise<void> {
    return this.#pool.end();
  }

  async #lock(id: string): Promise<pg.PoolClient> {
    const client = await this.#pool.connect();
    try {
      if (!this.#hasTable) await client.query(CREATE_TABLE);
      this.#hasTable = true;
      for (;;) {
        await client.query('BEGIN');
        if ((await client.query(LOCK_ROW, [id])).rowCount) return client;
        await client.query(ADD_ROW, [id]);
        await client.query('COMMIT');
      }
    } catch (error) {
      await unlock(client);
      throw error;
    }
  }
}

/** Nothing was written, and a rollback spares the disk sync of a commit. */
function unlock(client: pg.PoolClient): Promise<void> {
  return client.query('ROLLBACK').then(
    () => client.release(),
    (error: Error) => client.release(error),
  );
}
