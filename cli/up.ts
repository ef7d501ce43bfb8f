import { InvalidArgumentError, Option, type Command } from 'commander';
import { EXTRAS, REDIS_MODES, type Extra, type RedisMode } from '../infra/cluster.js';
import { clusterBanner } from './up-banner.js';
import { list, oneOf, wholeNumber } from './lab-options.js';

interface Flags {
  replicas: number;
  port: number;
  host: string;
  data: string;
  redis?: RedisMode;
  with?: Extra[];
  demo: boolean;
  logs?: boolean;
}

const extras = (text: string, earlier?: string[]): string[] => list(text, earlier).map(oneOf(EXTRAS));

function notEmpty(text: string): string {
  if (text.trim()) return text;
  throw new InvalidArgumentError('It must not be empty.');
}

/** Aborts on the first request to stop. A second one exits at once, and the cluster is killed. */
function stopSignal(): AbortSignal {
  const stop = new AbortController();
  let askedAt = 0;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      // npx passes on a Ctrl-C that this process has already had from the terminal.
      if (stop.signal.aborted && Date.now() - askedAt > 500) process.exit(130);
      askedAt ||= Date.now();
      stop.abort();
    });
  }
  return stop.signal;
}

async function run({ data, logs, ...flags }: Flags): Promise<void> {
  const signal = stopSignal();
  const stopped = new Promise((resolve) => signal.addEventListener('abort', resolve));
  const { up } = await import('../infra/native/up.js');
  const running = await up({
    ...flags,
    dataFolder: data,
    env: process.env,
    signal,
    onNews: (news) => console.error(news),
    onLog: logs ? (name, line) => console.log(`${name} | ${line}`) : undefined,
  }).catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
  if (!running) return;
  console.log(clusterBanner(running));
  await stopped;
  console.log('Stopping.');
  await running.stop();
}

export function addUpCommand(program: Command): void {
  program
    .command('up')
    .description('run nginx, the replicas and Redis on this machine, until Ctrl-C')
    .addOption(
      new Option('--replicas <count>', 'replicas behind nginx')
        .argParser(wholeNumber(1, 64))
        .default(2)
        .env('SECKILL_REPLICAS'),
    )
    .addOption(
      new Option('--port <port>', "nginx's port; 0 takes a free one")
        .argParser(wholeNumber(0, 65_535))
        .default(8080)
        .env('SECKILL_PORT'),
    )
    .addOption(
      new Option('--host <address>', "nginx's address").argParser(notEmpty).default('127.0.0.1').env('SECKILL_HOST'),
    )
    .addOption(
      new Option('--data <dir>', 'where orders, secrets and logs are kept')
        .argParser(notEmpty)
        .default('.seckill')
        .env('SECKILL_DATA'),
    )
    .addOption(
      new Option('--redis <mode>', 'as the data was stored, or single for new data')
        .choices(REDIS_MODES)
        .argParser(oneOf(REDIS_MODES))
        .env('SECKILL_REDIS_MODE'),
    )
    .option('--with <names>', `also run ${EXTRAS.join(', ')} (which brings the order sink)`, extras)
    .option('--no-demo', 'make no demo sales')
    .option('--logs', "print every process's log here too")
    .addHelpText(
      'after',
      '\nExamples:\n  seckill up\n  seckill up --redis sentinel --with postgres --data ./shop --no-demo',
    )
    .action(run);
}
