import { type Command, Option } from 'commander';
import { wholeNumber } from './lab-options.js';
import { type Target, withTarget } from './sale/target.js';

interface SinkFlags extends Target {
  postgres: string;
  schema?: string;
  metricsPort?: number;
  metricsHost: string;
}

export function addSinkCommand(program: Command): void {
  const sink = program
    .command('sink')
    .description("follow every sale's events into an `orders` table in PostgreSQL")
    .addOption(new Option('--postgres <url>', 'the database').env('SECKILL_POSTGRES_URL').makeOptionMandatory())
    .addOption(new Option('--schema <name>', 'keep the tables in this schema').env('SECKILL_SINK_SCHEMA'))
    .addOption(
      new Option('--metrics-port <port>', 'serve Prometheus metrics')
        .env('SECKILL_SINK_METRICS_PORT')
        .argParser(wholeNumber(0, 65_535)),
    )
    .addOption(
      new Option('--metrics-host <host>', 'and on this address').env('SECKILL_SINK_METRICS_HOST').default('127.0.0.1'),
    );
  withTarget(sink)
    .addHelpText('after', '\nExample:\n  seckill sink --postgres postgres://shop@127.0.0.1/shop --metrics-port 9464')
    .action(async (flags: SinkFlags) => {
      // Each commit carries its cursor, so the sink can stop anywhere and has nothing to finish.
      for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(0));
      const [{ connect }, { runSink }] = await Promise.all([
        import('./sale/operator.js'),
        import('../services/order-sink/index.js'),
      ]);
      await runSink({ ...flags, api: await connect(flags) });
    });
}
