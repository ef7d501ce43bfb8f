import { type Command, Option } from 'commander';

export interface Target {
  url?: string;
  data?: string;
}

/** The flags by which a command finds its cluster. */
export const withTarget = (command: Command): Command =>
  command
    .option('--data <dir>', 'the data folder of a running `seckill up` (default: .seckill, env: SECKILL_DATA)')
    .addOption(
      new Option('--url <url>', 'a cluster elsewhere, with SECKILL_OPERATOR_TOKEN (env: SECKILL_URL)').conflicts(
        'data',
      ),
    );
