import { once } from 'node:events';
import type { Command } from 'commander';

export function addServeCommand(program: Command): void {
  program
    .command('serve')
    .summary('run one replica')
    .description('Runs one replica, configured by SECKILL_* variables (see docs/settings.md). It creates no sale.')
    .action(async () => {
      await import('../services/seckill/tune-v8.js');
      const { readSettings } = await import('../services/seckill/settings.js');
      const settings = readSettings(process.env);
      const { startReplica } = await import('../services/seckill/replica.js');
      const replica = await startReplica(settings);
      await Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')]);
      await replica.stop();
    });
}
