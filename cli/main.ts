#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { addBenchCommand } from './bench.js';
import { addChaosCommand } from './chaos.js';
import { addCompareCommand } from './compare.js';
import { outlastOutput } from './output.js';
import { addProbeCommand } from './probe.js';
import { addDemoCommand } from './demo.js';
import { addSaleCommand } from './sale.js';
import { addServeCommand } from './serve.js';
import { addSinkCommand } from './sink.js';
import { addUpCommand } from './up.js';

outlastOutput();

const { version } = createRequire(import.meta.url)('seckill/package.json') as { version: string };
const program = new Command('seckill')
  .description('A flash-sale cluster, and a lab that shows which stock-guarding strategies oversell.')
  .version(version)
  .exitOverride()
  // Commander puts its suggestion on a line of its own.
  .configureOutput({ outputError: (text, write) => write(text.replace('\n(', ' (')) })
  .hook('preAction', async (_, command) => {
    const names = Object.keys(process.env).filter((name) => name.startsWith('SECKILL_'));
    // A replica checks its own settings, and names every fault at once.
    if (names.length > 0 && command.name() !== 'serve') (await import('./variables.js')).refuseMisspelt(names);
  });

// Each command imports its work only when it runs, so that `--help` stays quick.
addUpCommand(program);
addServeCommand(program);
addCompareCommand(program);
addChaosCommand(program);
addProbeCommand(program);
addBenchCommand(program);
addSaleCommand(program);
addDemoCommand(program);
addSinkCommand(program);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) console.error(`seckill: ${(error as Error).message}`);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
}
