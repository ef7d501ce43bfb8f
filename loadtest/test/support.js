import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { checks } from '#dist/loadtest/results.js';
import { seckill } from '../../test-support/operator-cli.js';
import { tempFolder } from '../../test-support/temp-folder.js';

export { strategies as registry } from '#dist/services/seckill/strategies/index.js';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** Runs a command with `--out`, and gives its exit code and output with the report that it wrote. */
export async function runLab(t, args, options) {
  const out = tempFolder(t);
  const { exitCode, stdout, stderr } = await seckill([...args, '--out', out], options);
  const json = await readFile(join(out, 'report.json'), 'utf8').catch((cause) => {
    throw new Error(`no report: ${stderr}`, { cause });
  });
  return { exitCode, stdout, stderr, out, report: JSON.parse(json) };
}

export const resultOf = ({ results }, wanted) =>
  results.find((result) => Object.entries(wanted).every(([field, value]) => result[field] === value));

export const countsOf = (result) => Object.fromEntries(checks.map((check) => [check, result[check]]));
export const nothingFound = { oversold: 0, undersold: 0, duplicates: 0, lost: 0 };

export async function assertRefused(t, args, message) {
  const { exitCode, stdout, stderr } = await seckill(args);
  t.same({ exitCode, stdout, lines: stderr.split('\n').length }, { exitCode: 2, stdout: '', lines: 1 }, args.join(' '));
  t.match(stderr, message);
}

/** That the fault struck `batched`, which kept every promise and left no request unknown. */
export function assertSurvived(t, report, scenario) {
  const result = resultOf(report, { scenario, strategy: 'batched' });
  t.same(
    { ...countsOf(result), unjudged: result.unjudged, violation: result.violation, unknown: result.unknown },
    { ...nothingFound, unjudged: undefined, violation: undefined, unknown: 0 },
    `batched survives ${scenario} (seed ${report.settings.seed})`,
    { evidence: result.evidence },
  );
  t.ok(result.faults >= 1 && result.timeline.marks.length >= 1, 'the fault landed, and is on the timeline');
  t.equal(result.sold, result.stock, 'the sale sold out exactly');
  return result;
}
