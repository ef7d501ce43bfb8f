// Runs every `*.<kind>.js` under a test/ folder, and ends with a count of tests. Usage: run-tests.js KIND,... [FILTER...]
// tap's own runner would put its loaders into every process that a test starts, the replicas among them.
import { readdirSync } from 'node:fs';
import { execa } from 'execa';
import pLimit from 'p-limit';
import { Parser } from 'tap-parser';

const [kinds, ...filters] = process.argv.slice(2);
const TIMEOUT_SECONDS = { test: 400, docker: 1200, soak: 3600 };
const totals = { passed: 0, failed: 0, skipped: 0 };

// The parts with the longest files come first, so that none is left running alone at the end.
const filesOf = (kind) =>
  ['test', 'loadtest', 'infra', 'cli', 'services', 'nginx']
    .flatMap((part) => readdirSync(part, { recursive: true }).map((path) => `${part}/${path}`))
    .filter((path) => /(^|\/)test\//.test(path) && path.endsWith(`.${kind}.js`))
    .filter((path) => filters.length === 0 || filters.some((filter) => path.includes(filter)));

/** The outermost tests of a file, or its assertions where it has none. */
function outcomesOf(tap) {
  return Parser.parse(tap).flatMap(([event, result]) => (event === 'assert' ? [result] : []));
}

async function run(file, kind) {
  const timeoutSeconds = TIMEOUT_SECONDS[kind];
  const options = {
    reject: false,
    all: true,
    timeout: (timeoutSeconds + 10) * 1000,
    env: { TAP_TIMEOUT: timeoutSeconds },
  };
  const { stdout, all, failed, durationMs } = await execa(process.execPath, [file], options);
  const outcomes = outcomesOf(stdout);
  const skipped = outcomes.filter(({ skip, todo }) => skip || todo);
  const passed = outcomes.filter(({ ok, skip, todo }) => ok && !skip && !todo).length;
  // A file that crashes, hangs or runs nothing fails, whatever it printed.
  const failures = outcomes.length - passed - skipped.length || Number(failed || outcomes.length === 0);
  totals.passed += passed;
  totals.failed += failures;
  totals.skipped += skipped.length;

  if (failures > 0 || kind === 'soak') console.log(all);
  console.log(`${failures > 0 ? 'FAIL' : 'ok  '} ${file}: ${passed} passed in ${(durationMs / 1000).toFixed(1)} s`);
  for (const { name, skip } of skipped)
    console.log(`     skipped: ${name}${typeof skip === 'string' ? ` (${skip})` : ''}`);
}

for (const kind of kinds.split(',')) {
  // Most tests spend their time waiting for a lease or a failover.
  await pLimit(kind === 'test' ? 3 : 1).map(filesOf(kind), (file) => run(file, kind));
}
console.log(`${totals.passed} passed, ${totals.failed} failed${totals.skipped ? `, ${totals.skipped} skipped` : ''}`);
process.exitCode = totals.failed > 0 || totals.passed + totals.skipped === 0 ? 1 : 0;
