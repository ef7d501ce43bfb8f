/** The one-shot `demo` service. nginx opens its port when this has ended, so a first request finds its sale. */
import { z } from 'zod';
import { createDemoSales } from '../demo-sales.js';
import { isServing } from '../probes.js';
import { loadSecrets } from '../secrets.js';
import { until } from '../until.js';
import { PORTS, runOnce, VOLUMES } from './layout.js';

await runOnce(async () => {
  const wanted = z.stringbool().safeParse(process.env.SECKILL_DEMO?.trim());
  if (!wanted.success) throw new Error('SECKILL_DEMO must be true or false');
  const url = `http://replica:${PORTS.replica}`;
  const { operatorToken } = loadSecrets(VOLUMES.secrets, process.env);
  await until('a replica to be ready', () => isServing(url), { everyMs: 100 });
  if (!wanted.data) return;
  // Under Sentinel a write is refused until a Redis replica has joined.
  const ids = await until('the demo sales', () => createDemoSales({ url, operatorToken }), { everyMs: 500 });
  console.log(`Demo sales: ${ids.join(', ')}`);
});
