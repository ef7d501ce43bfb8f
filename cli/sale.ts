import { type Command, Option } from 'commander';
import { wholeNumber } from './lab-options.js';
import type * as actions from './sale/actions.js';
import { addVariants, signed, whole, withRules } from './sale/flags.js';
import { type Target, withTarget } from './sale/target.js';

export function addSaleCommand(program: Command): void {
  const sale = program.command('sale').description('create, watch and change the sales of a running cluster');

  function add(name: keyof typeof actions, usage: string, description: string, examples: string[]): Command {
    return sale
      .command(usage)
      .description(description)
      .addHelpText('after', `\nExamples:\n${examples.map((example) => `  seckill sale ${example}`).join('\n')}`)
      .action(async function () {
        const [work, { connect }] = await Promise.all([import('./sale/actions.js'), import('./sale/operator.js')]);
        const action = work[name] as (...args: unknown[]) => Promise<void>;
        await action(await connect(this.opts<Target>()), this.opts(), ...(this.processedArgs as unknown[]));
      });
  }

  const create = add('create', 'create <id>', 'create a sale; repeating it changes nothing', [
    'create mugs --stock 500',
    'create sneakers --variant 42=100 --variant 43=80 --hold-seconds 600 --starts-at 2030-05-01T10:00:00+02:00',
    'create sneakers --file sneakers.json',
  ])
    .option('--stock <units>', 'how many units there are', whole)
    .option('--variant <name=units>', 'or a stock for each variant, such as a size (repeatable)', addVariants)
    .option('--strategy <name>', 'what guards the stock (default: batched)')
    .option('--open', 'let anyone buy without a token, with no limit unless one is set (otherwise it is 1)')
    .option('--hold-seconds <seconds>', 'hold each purchase this long for its payment', whole);
  withRules(create)
    .option('--work-ms <ms>', 'lab: the pause between reading the stock and writing it', whole)
    .option('--lease-ms <ms>', "lab: the lock's lease", whole)
    .option('--retry-ms <ms>', 'lab: the pause between tries for the lock', whole)
    .option('--segments <count>', 'lab: how many parts `segmented` splits the stock into', whole);
  const settingNames = create.options.map((option) => option.attributeName());
  create.addOption(new Option('--file <path>', 'or all of these as JSON; - is standard input').conflicts(settingNames));

  add('list', 'list', 'list every sale', ['list', 'list --url https://drops.example.com --json']);
  add('show', 'show <id>', "show a sale's stock and settings", ['show sneakers']);
  add('restock', 'restock', 'add units, or withdraw unsold ones', [
    'restock mugs 100',
    'restock sneakers -5 --variant 42 --key damaged-box-17',
  ])
    .argument('<id>')
    .argument('<quantity>', 'negative to withdraw', signed)
    .option('--variant <name>', 'the variant to restock')
    .option('--key <key>', 'an Idempotency-Key: running the command again with it adds nothing');
  withRules(
    add('change', 'change <id>', "change a sale's window or its limit", [
      'change sneakers --ends-at 2030-05-01T12:00:00+02:00 --limit-per-buyer none',
    ]),
  );
  add('pause', 'pause <id>', 'stop selling; holds can still be confirmed', ['pause sneakers']);
  add('resume', 'resume <id>', 'sell again after a pause', ['resume sneakers']);
  add('remove', 'delete <id>', 'delete a sale', ['delete mugs --force']).option(
    '--force',
    'delete its orders too; export them, or let the sink catch up, first',
  );
  add('orders', 'orders <id>', "list a sale's orders, oldest first", [
    'orders sneakers --buyer ada',
    'orders sneakers --csv > orders.csv',
  ])
    .option('--buyer <buyer>', "only this buyer's")
    .option('--limit <count>', 'stop after this many (default: 100 in a table, otherwise all)', wholeNumber(1, 1e9))
    .addOption(new Option('--csv', 'print CSV that is safe to open in a spreadsheet').conflicts('json'));
  add('audit', 'audit <id>', "recount a sale's orders against its counters; exit 1 if they differ", ['audit sneakers']);

  for (const command of sale.commands) withTarget(command.option('--json', 'print JSON, for scripts'));
}
