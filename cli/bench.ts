import { writeFile } from 'node:fs/promises';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import type { Command } from 'commander';
import type { BenchOptions } from '../loadtest/bench/rig.js';
import { list, wholeNumber } from './lab-options.js';

export function addBenchCommand(program: Command): void {
  program
    .command('bench')
    .summary('measure speed against the baselines')
    .description('Measures speed as ratios to baselines, from interleaved runs. Run it on an idle machine.')
    .argument('[names...]', 'benchmarks, such as rush, orders or locks (default: all)')
    .option('--rounds <n>', 'runs of each contender, of which the median counts', wholeNumber(1, 99), 5)
    .option('--seconds <n>', 'length of a run', wholeNumber(1, 60), 4)
    .option('--orders <n>', 'size of the large sale in `growth`', wholeNumber(1000, 100_000_000), 1_000_000)
    .option('--out <dir>', 'write bench.json and bench.md there')
    .addHelpText(
      'after',
      '\nExample:\n  seckill bench rush orders --out out\n\ndocs/performance.md describes each benchmark.',
    )
    .action(async (names: string[], { out, ...options }: BenchOptions & { out?: string }) => {
      const { runBenches } = await import('../loadtest/bench/index.js');
      const { renderRows } = await import('../loadtest/bench/table.js');
      const { progressBar } = await import('../loadtest/progress.js');
      const { prepareOut } = await import('../loadtest/report/index.js');
      if (out !== undefined) await prepareOut(out);

      const progress = progressBar();
      const chosen = names.length > 0 ? names.flatMap((name) => list(name)) : ['all'];
      const rows = await runBenches(chosen, options, progress).finally(() => progress.stop());
      const table = renderRows(rows);
      console.log(table);
      if (out === undefined) return;
      const report = {
        schemaVersion: 1,
        machine: { cpu: cpus()[0]?.model, cores: availableParallelism() },
        node: process.version,
        ...options,
        rows,
      };
      await writeFile(join(out, 'bench.json'), `${JSON.stringify(report, null, 2)}\n`);
      await writeFile(join(out, 'bench.md'), `${table}\n`);
    });
}
