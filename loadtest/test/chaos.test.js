import t from 'tap';
import { assertSurvived, resultOf, runLab } from './support.js';

const onOneRedis =
  'kill-replica,rolling-restart,freeze-holder,kill-holder,kill-redis,cut-connection,lose-lock-node,kill-nginx';
const { exitCode, report } = await runLab(t, ['chaos', '--faults', onOneRedis]);

t.test('the run passes, and says how to repeat it', async (t) => {
  t.same({ exitCode, problems: report.verdict.problems }, { exitCode: 0, problems: [] });
  t.match(report.command, `--seed ${report.settings.seed}`);
});

for (const fault of ['kill-replica', 'kill-redis', 'cut-connection', 'kill-nginx']) {
  t.test(`batched settles the requests that ${fault} caught in flight`, async (t) => {
    const { retries, timeline } = assertSurvived(t, report, fault);
    t.ok(retries > 0 && timeline.buckets.some(({ failed }) => failed > 0));
  });
}

t.test('no request fails at all in a rolling restart', async (t) => {
  const { retries, timeline } = assertSurvived(t, report, 'rolling-restart');
  t.equal(retries, 0);
  t.same(timeline.marks.map(({ label }) => label).sort(), ['restart replica-1', 'restart replica-2']);
});

t.test("a holder's death has its stall reported", async (t) => {
  t.ok(assertSurvived(t, report, 'kill-holder').stallMs > 0);
});

for (const [scenario, strategy] of [
  ['freeze-holder', 'setnx'],
  ['lose-lock-node', 'lua-release'],
]) {
  t.test(`${scenario} makes ${strategy} oversell the last unit, and not batched`, async (t) => {
    assertSurvived(t, report, scenario);
    t.match(resultOf(report, { scenario, strategy }), { control: true, held: false, race: { stock: 1 } });
  });
}
