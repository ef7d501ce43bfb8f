import type { Command } from 'commander';
import type { Driver } from '../infra/cluster.js';
import type { Size } from '../loadtest/scenarios/scenario.js';
import * as lab from './lab-options.js';

interface Flags extends Partial<Size> {
  scenario?: string[];
  strategies?: string[];
  strategyFile?: string[];
  replicas?: number[];
  rounds?: number;
  require?: string[];
  driver: Driver;
  out?: string;
}

const replicaCounts = (text: string, earlier: number[] = []) => [
  ...earlier,
  ...lab.list(text).map(lab.wholeNumber(1, 16)),
];

const examples = `
Examples:
  seckill compare --scenario rush,sold-out-tail,slow-holder --out out
  seckill compare --scenario drain --strategies setnx,batched --requests 5000
  seckill compare --strategies batched --rate 2000 --requests 10000 --require 'p99<50'
`;

export function addCompareCommand(program: Command): void {
  program
    .command('compare')
    .description('start a cluster, load each strategy, and report which oversell')
    .option(
      '--scenario <names>',
      'rush (the default), drain, repeat-buyer, retry-storm, sold-out-tail, slow-holder, or all',
      lab.list,
    )
    .option('--strategies <names>', 'which to run, or all (default: those that need only Redis)', lab.list)
    .addOption(lab.strategyFileOption())
    .option('--replicas <counts>', 'how many replicas to run on (default: 1,2 for rush, else 2)', replicaCounts)
    .option('--stock <units>', 'units on sale in a round', lab.wholeNumber(1, 1e9))
    .option('--requests <count>', 'requests in a round', lab.requestCount)
    .option('--connections <count>', 'requests in flight at once', lab.connectionCount)
    .option(
      '--rounds <count>',
      'rounds for each strategy (default: until the verdict is dependable)',
      lab.wholeNumber(1, 10_000),
    )
    .option(
      '--rate <per-second>',
      'send at a fixed rate, and count latency from when a request was due',
      lab.wholeNumber(1, 1e6),
    )
    .option('--work-ms <ms>', 'work between the read and the write', lab.wholeNumber(0, 4000))
    .option('--lease-ms <ms>', "a lock's lease", lab.wholeNumber(10, 60_000))
    .option('--retry-ms <ms>', 'pause between polls for a lock', lab.wholeNumber(1, 3000))
    .option('--require <thresholds>', "exit 1 unless these hold, such as 'p99<50' or 'batched:rps>=5000'", lab.list)
    .addOption(lab.driverOption())
    .addOption(lab.outOption())
    .addHelpText('after', examples + lab.exitCodesHelp)
    .action(({ scenario, strategies, strategyFile, replicas, rounds, require, driver, out, ...size }: Flags) =>
      lab.runAndReport(out, async (progress) => {
        const { compare } = await import('../loadtest/compare/compare.js');
        const choices = {
          ...(await lab.loadStrategies(strategyFile)),
          scenarios: scenario,
          strategies,
          replicas,
          rounds,
          size,
        };
        return compare({ ...choices, driver, require, progress, command: lab.commandLine() });
      }),
    );
}
