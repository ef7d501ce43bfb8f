import { execa } from 'execa';
import t from 'tap';
import { startNativeCluster } from '#dist/infra/native/index.js';
import { seedOrders } from '#dist/loadtest/bench/direct.js';
import { cleanEnv, cliPath, settingsOf } from '../../test-support/operator-cli.js';

const reportPeak = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

t.setTimeout(600_000);
t.test('a million orders are exported in a 32 MiB heap, like a fifth of them', { timeout: 600_000 }, async (t) => {
  const cluster = await startNativeCluster({ replicas: 1 });
  t.teardown(() => cluster.stop());

  async function peakMiB(orders) {
    const id = `of-${orders}`;
    await seedOrders(cluster.processes('data')[0].url, id, orders);
    const args = ['--max-old-space-size=32', '--import', reportPeak, cliPath, 'sale', 'orders', id, '--csv'];
    const options = { env: { ...cleanEnv, ...settingsOf(cluster) }, extendEnv: false, buffer: { stdout: false } };
    // The reader starts late, so an export that does not wait for it would pile its output up.
    const exported = execa(process.execPath, args, options);
    const { stdout } = await exported.pipe('sh', ['-c', 'sleep 5; wc -l']);
    t.equal(Number(stdout), orders + 1);
    const peak = Number((await exported).stderr) / 1024;
    t.comment(`${orders} orders: ${Math.round(peak)} MiB at the peak`);
    return peak;
  }

  const fifth = await peakMiB(200_000);
  t.ok((await peakMiB(1_000_000)) < fifth + 40, 'the CSV alone is 70 MiB');
});
