// Runs every `*.<kind>.js` under a test/ folder, and ends with a count of tests. Usage: run-tests.js KIND [FILTER...]
// tap's own runner would put its loaders into every process that a test starts, the replicas among them.
import { readdirSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { execa } from 'execa';
import pLimit from 'p-limit';
import { Parser } from 'tap-parser';

const [kind, ...filters] = process.argv.slice(2);
const timeoutSeconds = { test: 300, docker: 1200, soak: 3600 }[kind];
const limit = pLimit(kind === 'test' ? Math.min(availableParallelism() + 1, 4) : 1);
const totals = { passed: 0, failed: 0, skipped: 0 };

const files = ['cli', 'infra', 'loadtest', 'nginx', 'services', 'test']
  .flatMap((part) => readdirSync(part, { recursive: true }).map((path) => `${part}/${path}`))
  .filter((path) => /(^|\/)test\//.test(path) && path.endsWith(`.${kind}.js`))
  .filter((path) => filters.length === 0 || filters.some((filter) => path.includes(filter)))
  .sort((a, b) => statSync(b).size - statSync(a).size);

/** The outermost tests of a file, or its assertions where it has none. */
function outcomesOf(tap) {
  return Parser.parse(tap).flatMap(([event, result]) => (event === 'assert' ? [result] : []));
}

async function run(file) {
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

await Promise.all(files.map((file) => limit(run, file)));
console.log(`${totals.passed} passed, ${totals.failed} failed${totals.skipped ? `, ${totals.skipped} skipped` : ''}`);
process.exitCode = totals.failed > 0 || files.length === 0 ? 1 : 0;
