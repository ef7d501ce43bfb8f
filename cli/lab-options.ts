/** What `compare`, `chaos` and `probe` share: how they read their flags, and how they end. */
import { join, resolve } from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import { DRIVERS } from '../infra/cluster.js';
import type { Progress } from '../loadtest/progress.js';
import type { Report } from '../loadtest/results.js';
import { shellWords } from '../loadtest/shell-words.js';
import { didYouMean } from '../services/seckill/spelling.js';

/** A whole number, which may group its digits: `10000`, `10,000` or `10_000`. */
export const wholeNumber =
  (min: number, max: number) =>
  (text: string): number => {
    const value = /^(\d+|\d{1,3}([,_]\d{3})+)$/.test(text.trim()) ? Number(text.replace(/[,_]/g, '')) : NaN;
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };

/** A list with commas, whose flag may also be repeated. */
export function list(text: string, earlier: string[] = []): string[] {
  const items = text.split(',').flatMap((item) => item.trim() || []);
  if (items.length === 0) throw new InvalidArgumentError('It must name at least one.');
  return [...earlier, ...items];
}

/** One of `names`, whatever its case. */
export const oneOf =
  (names: readonly string[]) =>
  (text: string): string => {
    const name = text.trim().toLowerCase();
    if (names.includes(name)) return name;
    throw new InvalidArgumentError(`Allowed choices are ${names.join(', ')}.${didYouMean(name, names)}`);
  };

export const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];

export const requestCount = wholeNumber(1, 10_000_000);
export const connectionCount = wholeNumber(1, 20_000);

export const driverOption = (): Option =>
  new Option('--driver <driver>', 'what runs the cluster').choices(DRIVERS).argParser(oneOf(DRIVERS)).default('native');

export const strategyFileOption = (): Option =>
  new Option('--strategy-file <file>', 'also run the strategy that this module exports').argParser(repeated);

export const outOption = (): Option => new Option('--out <dir>', 'write report.html, report.md and report.json there');

export const exitCodesHelp = `
Exits 0 when every promise held, 1 when one broke, and 2 when the run could not be judged.`;

/** The service's registry, and beside it the user's own strategies. */
export async function loadStrategies(files: string[] = []) {
  const { loadDefinitions } = await import('../services/seckill/sales/strategy-set.js');
  const strategyFiles = [...new Set(files.map((file) => resolve(file)))];
  const [registry, all] = [await loadDefinitions([]), await loadDefinitions(strategyFiles)];
  return { registry, own: all.slice(registry.length), strategyFiles };
}

export const commandLine = (): string => shellWords(['seckill', ...process.argv.slice(2)]);

/** Runs with a progress display, then prints the report, writes it, and sets the exit code. */
export async function runAndReport(
  out: string | undefined,
  run: (progress: Progress) => Promise<Report>,
): Promise<void> {
  const { prepareOut, renderTerminal, writeReport } = await import('../loadtest/report/index.js');
  const { progressBar } = await import('../loadtest/progress.js');
  if (out !== undefined) await prepareOut(out);
  const progress = progressBar();
  const report = await run(progress).finally(() => progress.stop());
  console.log(renderTerminal(report));
  process.exitCode = report.verdict.exitCode;
  if (out === undefined) return;
  await writeReport(report, out);
  console.log(`\nReport: ${join(out, 'report.html')}`);
}
