/**
 * How fast orders leave the cluster. Ours are the real commands, timed from the start of their process. Each baseline
 * is the shortest loop that moves the same orders over the same routes, and promises nothing more.
 */
import { once } from 'node:events';
import { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import pg from 'pg';
import { type NativeCluster, startNativeCluster } from '../../infra/native/index.js';
import { spawnTied } from '../../infra/native/reaper.js';
import { until } from '../../infra/until.js';
import { against, elapsedMs, medians } from './contest.js';
import type { BenchRow } from './row.js';
import { seedOrders } from './direct.js';

const CLI = fileURLToPath(new URL('../../cli/main.js', import.meta.url));
const SALE = 'bench';
const PAGE_SIZE = 2000;
const TARGET_PER_SECOND = 20_000;

type Item = Record<string, string | number | undefined>;

interface Rig {
  cluster: NativeCluster;
  pool: pg.Pool;
  env: NodeJS.ProcessEnv;
  orders: number;
}

export async function benchSink({ orders = 200_000, rounds = 3 } = {}): Promise<BenchRow[]> {
  const cluster = await startNativeCluster({ replicas: 2, with: ['postgres'] });
  const connectionString = cluster.processes('postgres')[0]!.url;
  const pool = new pg.Pool({ connectionString });
  const env = {
    SECKILL_URL: cluster.url,
    SECKILL_OPERATOR_TOKEN: cluster.operatorToken,
    SECKILL_POSTGRES_URL: connectionString,
  };
  const rig = { cluster, pool, env, orders };
  try {
    await seedOrders(cluster.processes('data')[0]!.url, SALE, orders);
    const rateOf = (move: (rig: Rig) => Promise<number>) => async (): Promise<number> => {
      let moved = 0;
      const tookMs = await elapsedMs(async () => (moved = await move(rig)));
      if (moved !== orders) throw new Error(`${move.name} moved ${moved} of ${orders} orders`);
      await pool.query('truncate orders, sink_cursors');
      return (orders * 1000) / tookMs;
    };
    const [sink, insert, csv, joined] = await medians([runSink, plainCopy, runExport, plainExport].map(rateOf), rounds);
    const copied = { bench: 'sink', figure: 'orders into PostgreSQL', unit: '/s', ours: sink! };
    return [
      against(copied, 'the least wanted', TARGET_PER_SECOND, { atLeast: 1 }),
      against(copied, 'bulk INSERT, no cursor', insert!),
      against({ ...copied, figure: 'orders into CSV', ours: csv! }, 'joined, no escaping', joined!),
    ];
  } finally {
    await pool.end();
    await cluster.stop();
  }
}

const countRows = async (pool: pg.Pool): Promise<number> =>
  Number((await pool.query<{ count: string }>('select count(*) from orders')).rows[0]!.count);

async function runSink({ pool, env, orders }: Rig): Promise<number> {
  const sink = spawnTied([process.execPath, CLI, 'sink'], { env });
  const gone = once(sink, 'close');
  sink.stdout?.resume();
  sink.stderr?.pipe(process.stderr, { end: false });
  // The sale's creation is event 1. Looking for the last order costs PostgreSQL less than counting would.
  const last = `select from orders where sale_id = '${SALE}'
    and order_id = (select incarnation || '-${orders + 1}' from sink_cursors)`;
  try {
    await until('the sink to copy every order', async () => (await pool.query(last)).rowCount, { everyMs: 50 });
  } finally {
    sink.kill();
    await gone;
  }
  return countRows(pool);
}

async function* pages({ url, operatorToken }: NativeCluster, list: 'events' | 'orders'): AsyncGenerator<Item[]> {
  const headers = { authorization: `Bearer ${operatorToken}` };
  for (let cursor: string | null = ''; cursor !== null;) {
    const response = await fetch(`${url}/sales/${SALE}/${list}?limit=${PAGE_SIZE}&cursor=${cursor}`, { headers });
    const page = (await response.json()) as Record<typeof list, Item[]> & { cursor: string | null; behind?: number };
    yield page[list];
    cursor = page.behind === 0 ? null : page.cursor;
  }
}

async function plainCopy({ cluster, pool }: Rig): Promise<number> {
  const insert = `insert into orders (sale_id, incarnation, order_id, buyer, quantity, status, created_at, updated_at)
    select '${SALE}', split_part(id, '-', 1), id, buyer, quantity, status, at, at
    from json_to_recordset($1) as event (id text, type text, buyer text, quantity integer, status text, at timestamptz)
    where type = 'ordered'`;
  for await (const events of pages(cluster, 'events')) await pool.query(insert, [JSON.stringify(events)]);
  return countRows(pool);
}

async function runExport({ env }: Rig): Promise<number> {
  const { stdout } = await execa(process.execPath, [CLI, 'sale', 'orders', SALE, '--csv'], { env }).pipe('wc', ['-l']);
  return Number(stdout) - 1;
}

async function plainExport({ cluster }: Rig): Promise<number> {
  async function* lines() {
    for await (const orders of pages(cluster, 'orders')) {
      yield orders.map((order) => `${Object.values(order).join()}\n`).join('');
    }
  }
  return Number((await execa('wc', ['-l'], { input: Readable.from(lines()) })).stdout);
}
