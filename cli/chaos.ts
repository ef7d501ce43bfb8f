import type { Command } from 'commander';
import type { ChaosOptions } from '../loadtest/chaos/chaos.js';
import * as lab from './lab-options.js';

type Flags = Omit<ChaosOptions, 'registry'> & { strategyFile?: string[]; out?: string };

const examples = `
Faults: kill-replica, rolling-restart, freeze-holder, kill-holder, kill-redis, cut-connection, failover,
freeze-primary, cluster-failover, move-slot, lose-lock-node, kill-nginx, and kill-sink, which needs PostgreSQL.

Examples:
  seckill chaos --faults freeze-holder --strategies setnx,redlock,fenced,batched
  seckill chaos --faults failover --seed 7 --out out
`;

export function addChaosCommand(program: Command): void {
  program
    .command('chaos')
    .description('start a cluster, break it under load, and report which promises survived')
    .option('--faults <names>', 'which to inflict, or all (default: all but kill-sink)', lab.list)
    .option('--strategies <names>', "which to run, or all (default: batched, and each fault's control)", lab.list)
    .addOption(lab.strategyFileOption())
    .option('--seed <number>', 'repeat the schedule of an earlier run', lab.wholeNumber(0, Number.MAX_SAFE_INTEGER))
    .option('--rounds <count>', 'how often each fault strikes each strategy (default: 1)', lab.wholeNumber(1, 10_000))
    .option(
      '--requests <count>',
      'send at least this many in a round; the fault strikes anywhere among them',
      lab.requestCount,
    )
    .option('--connections <count>', 'requests in flight at once (default: 16)', lab.wholeNumber(4, 2000))
    .addOption(lab.driverOption())
    .addOption(lab.outOption())
    .addHelpText('after', examples + lab.exitCodesHelp)
    .action(({ strategyFile, out, ...flags }: Flags) =>
      lab.runAndReport(out, async (progress) => {
        const { chaos } = await import('../loadtest/chaos/chaos.js');
        return chaos({ ...flags, ...(await lab.loadStrategies(strategyFile)), progress, command: lab.commandLine() });
      }),
    );
}
