import t from 'tap';
import { assertSurvived, resultOf, runLab } from './support.js';

const { report } = await runLab(t, ['chaos', '--faults', 'failover,freeze-primary']);

t.test('a failover loses acknowledged orders without WAIT, and none with it', async (t) => {
  assertSurvived(t, report, 'failover');
  const control = resultOf(report, { strategy: 'batched-no-wait' });
  t.ok(control.lost > 0);
  t.match(control.evidence.find(({ check }) => check === 'lost').detail, /was (acknowledged|confirmed|cancelled)/);
});

t.test(
  'when the primary hangs, selling resumes on the new one, and what the old one takes on waking is no order',
  async (t) => {
    const { timeline } = assertSurvived(t, report, 'freeze-primary');
    t.ok(timeline.buckets.some(({ atMs, won }) => atMs > timeline.marks[0].toMs && won > 0));
  },
);
