import t from 'tap';
import { chaosInLanes, save, seed, sizeOf, sum } from './soak-support.js';

const percent = sizeOf('PERCENT', 100);
const scaled = (count) => Math.ceil((count * percent) / 100);

/** The quick faults carry the heavy load. The failovers, which mostly wait, run beside them under a lighter one. */
const quick = ['kill-replica', 'kill-redis', 'cut-connection', 'kill-nginx'];
const heavy = { strategies: ['batched'], connections: 256, requests: 21_000 };
const light = { strategies: ['batched'], connections: 16 };

t.test(`batched oversells, loses and doubles nothing in a long run (seed ${seed})`, async (t) => {
  const report = await chaosInLanes('node scripts/run-tests.js soak long-run', [
    [
      { ...heavy, faults: quick, rounds: scaled(28) },
      { ...heavy, faults: ['rolling-restart', 'move-slot'], rounds: scaled(8) },
    ],
    [
      { ...light, faults: ['failover', 'freeze-primary', 'cluster-failover'], rounds: scaled(12) },
      { ...light, faults: ['freeze-holder', 'kill-holder', 'lose-lock-node', 'kill-sink'], rounds: scaled(10) },
    ],
  ]);
  const results = report.results.filter(({ strategy }) => strategy === 'batched');
  const fields = ['faults', 'requests', 'won', 'retries', 'unknown', 'oversold', 'undersold', 'lost', 'duplicates'];
  const totals = Object.fromEntries(fields.map((field) => [field, sum(results, field)]));
  t.comment(fields.map((field) => `${totals[field]} ${field}`).join(', '));
  t.comment(`longest stalls: ${results.map(({ scenario, stallMs }) => `${scenario} ${stallMs} ms`).join(', ')}`);
  await save(t, report, 'long-run');

  t.same(report.verdict.problems, []);
  t.match(totals, { unknown: 0, oversold: 0, undersold: 0, lost: 0, duplicates: 0 });
  t.ok(totals.faults >= scaled(200) && totals.requests >= scaled(2_000_000), 'the run was long enough');
  t.ok(
    results.every(({ stallMs }) => stallMs <= 10_000),
    'selling always resumed within 10 s',
  );
});
