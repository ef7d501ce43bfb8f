import t from 'tap';
import { compare } from '#dist/loadtest/compare/compare.js';
import { save, sizeOf } from './soak-support.js';
import { registry } from './support.js';

const requests = sizeOf('REQUESTS', 1_000_000);

// drain is the worst case: every request has a key, an order and a trace.
t.test(`compare stays under 512 MB for ${requests} requests`, async (t) => {
  const command = `seckill compare --scenario drain --strategies batched --requests ${requests} --connections 256`;
  const size = { requests, connections: 256 };
  const report = await compare({ registry, scenarios: ['drain'], strategies: ['batched'], size, command });
  const peakMb = Math.round((process.resourceUsage().maxRSS * 1024) / 1e6);
  t.match(report.results, [{ held: true, won: requests }]);
  t.ok(peakMb < 512, `the peak was ${peakMb} MB`);
  await save(t, report, 'memory');
});
