import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { isDeepStrictEqual } from 'node:util';
import pg from 'pg';
import { startNativeCluster } from '#dist/infra/native/index.js';
import { spawnTied } from '#dist/infra/native/reaper.js';
import { apiOf } from '../../../test-support/api.js';
import { cleanEnv, cliPath, settingsOf } from '../../../test-support/operator-cli.js';
import { waitFor } from '../../../test-support/wait-for.js';

const byOrderId = (a, b) => a.orderId.localeCompare(b.orderId, 'en', { numeric: true });

/** A cluster with PostgreSQL, on which a test starts sinks of its own. */
export async function startShop(t) {
  const cluster = await startNativeCluster({ replicas: 1, with: ['postgres'] });
  const api = apiOf(cluster);
  const { url } = cluster.processes('postgres')[0];
  const pool = new pg.Pool({ connectionString: url }).on('error', () => {});
  const env = { ...settingsOf(cluster), SECKILL_POSTGRES_URL: url };
  t.teardown(async () => {
    await pool.end();
    await cluster.stop();
  });

  async function startSink(t, ...flags) {
    const child = spawnTied([process.execPath, cliPath, 'sink', '--metrics-port=0', ...flags], {
      env: { ...cleanEnv, ...env },
    });
    const gone = once(child, 'close');
    const logs = [];
    createInterface(child.stdout).on('line', (line) => logs.push(JSON.parse(line)));
    child.stderr.pipe(process.stderr, { end: false });
    const stop = (signal = 'SIGKILL') => (child.kill(signal), gone);
    t.teardown(() => stop());
    const { metricsPort } = await waitFor('the sink', () => logs.find(({ msg }) => msg === 'sink ready'));
    async function metric(name) {
      const text = await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();
      return Number(new RegExp(`^seckill_sink_${name} (.+)$`, 'm').exec(text)[1]);
    }
    return { child, logs, stop, metric };
  }

  /** A sale's rows, as the API would list them. */
  async function rowsOf(id, table = 'current_orders') {
    const { rows } = await pool.query(
      `select order_id as "orderId", buyer, quantity, status, created_at as "createdAt", expires_at as "expiresAt",
         variant, reference from ${table} where sale_id = $1`,
      [id],
    );
    const withoutNulls = (name, value) => (name === 'buyer' ? value : (value ?? undefined));
    return JSON.parse(JSON.stringify(rows, withoutNulls)).sort(byOrderId);
  }

  /** Waits until a sale's rows equal its order list, and gives them. */
  async function copied(id, table) {
    async function equalRows() {
      const [rows, orders] = await Promise.all([rowsOf(id, table), api.orders(id)]);
      if (isDeepStrictEqual(rows, orders)) return rows;
      const at = orders.findIndex((order, index) => !isDeepStrictEqual(order, rows[index]));
      throw new Error(`${rows.length} rows for ${orders.length} orders: ${JSON.stringify([rows[at], orders[at]])}`);
    }
    return waitFor(`the rows of ${id} to equal its orders`, equalRows, { timeoutMs: 40_000, everyMs: 100 });
  }

  const act = (id, orderId, action, body = {}) => api.operate('POST', `/sales/${id}/orders/${orderId}/${action}`, body);

  return { cluster, api, pool, env, startSink, rowsOf, copied, act };
}
