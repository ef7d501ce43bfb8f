import t from 'tap';
import { assertSurvived, runLab } from './support.js';

const { report } = await runLab(t, ['chaos', '--faults', 'cluster-failover,move-slot']);

t.test("batched survives the death of the sale's Cluster primary", async (t) => {
  t.ok(assertSurvived(t, report, 'cluster-failover').retries > 0);
});

t.test("batched survives the migration of the sale's slot", async (t) => {
  assertSurvived(t, report, 'move-slot');
});
