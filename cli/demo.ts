import type { Command } from 'commander';
import { type Target, withTarget } from './sale/target.js';

export function addDemoCommand(program: Command): void {
  const demo = program.command('demo').description('the demo sales of a running cluster');
  withTarget(demo.command('reset'))
    .description('put each demo sale back to 10 units and no orders')
    .option('--json', 'print JSON, for scripts')
    .addHelpText('after', '\nExample:\n  seckill demo reset')
    .action(async (flags: Target & { json?: true }) => {
      const [{ connect }, { print }, { resetDemoSales }] = await Promise.all([
        import('./sale/operator.js'),
        import('./sale/print.js'),
        import('../infra/demo-sales.js'),
      ]);
      const { reset, kept } = await resetDemoSales(await connect(flags));
      const lines = [`Reset ${reset.join(', ') || 'nothing'}.`];
      if (kept.length > 0) lines.push(`Kept ${kept.join(', ')}: created with other settings than the demo's.`);
      print(flags, { reset, kept }, () => lines.join('\n'));
    });
}
