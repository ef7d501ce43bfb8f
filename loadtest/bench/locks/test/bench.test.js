import tap from 'tap';
import { benchLocks } from '#dist/loadtest/bench/locks/index.js';
import { SCENARIOS } from '#dist/loadtest/bench/locks/scenarios.js';

tap.test('every figure is measured for the toolkit and for a peer', { timeout: 120_000 }, async (t) => {
  const brief = SCENARIOS.map((scenario) => ({
    ...scenario,
    waiters: 2,
    retriesMs: [1],
    rounds: 1,
    durationMs: 100,
    warmUpMs: 20,
  }));
  const rows = await benchLocks(brief);
  t.equal(rows.length, SCENARIOS.flatMap(({ figures }) => Object.keys(figures)).length);
  for (const { bench, figure, ours, theirs, ratio, baseline, target, met } of rows) {
    t.match(baseline, /^(redlock|redis-semaphore), 1 ms retries$/);
    t.same([ratio, typeof met], [ours / theirs, target ? 'boolean' : 'undefined'], `${bench}: ${figure}`);
    if (figure.endsWith('wait')) t.ok(ours > 0 && theirs > 0);
  }
});
