import { readFile } from 'node:fs/promises';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { checks } from '#dist/loadtest/results.js';

export { strategies as registry } from '#dist/services/seckill/strategies/index.js';

export const root = fileURLToPath(new URL('../..', import.meta.url));

export const seckill = (args, options) =>
  execa(process.execPath, [join(root, 'dist/cli/main.js'), ...args], { reject: false, ...options });

export function tempFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), 'lab-test-'));
  t.teardown(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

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

/** An HTTP server on loopback, for the length of a test. Resolves with its URL. */
export async function serve(t, handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.teardown(() => server.close().closeAllConnections());
  return Object.assign(new URL(`http://127.0.0.1:${server.address().port}`), { server });
}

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
