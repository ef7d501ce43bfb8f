import type { Command } from 'commander';
import type { ProbeOptions } from '../loadtest/probe/probe.js';
import * as lab from './lab-options.js';

type Flags = Omit<ProbeOptions, 'url' | 'headers'> & { header?: string[]; out?: string };

const examples = `
{{buyer}} and {{key}} in the URL, a header or the body are filled in for each request.
The requests really buy: aim them at a test sale on a service that is yours.

Examples:
  seckill probe 'http://localhost:3000/buy?user={{buyer}}' --stock 10
  seckill probe http://localhost:3000/orders --stock 10 --body '{"user":"{{buyer}}"}' --won '"ok":true'
`;

export function addProbeCommand(program: Command): void {
  program
    .command('probe')
    .description('rush your own endpoint, and say whether it oversells')
    .argument('<url>', 'the endpoint that buys one unit')
    .requiredOption('--stock <units>', 'how many units it has left', lab.wholeNumber(1, 1_000_000))
    .option('--method <method>', 'the HTTP method', 'POST')
    .option('--header <header>', "'Name: value'; may be repeated", lab.repeated)
    .option('--body <text>', 'JSON or a form')
    .option('--won <rule>', 'statuses that mean a win, or text that only the body of a win has', '2xx')
    .option('--requests <count>', 'requests in all (default: twice the stock, and at least 200)', lab.requestCount)
    .option('--connections <count>', 'requests in flight at once (default: 50)', lab.connectionCount)
    .addOption(lab.outOption())
    .addHelpText('after', examples + lab.exitCodesHelp)
    .action((url: string, { header, out, ...flags }: Flags) =>
      lab.runAndReport(out, async (progress) => {
        const { probe } = await import('../loadtest/probe/probe.js');
        return probe({ ...flags, url, headers: header, progress });
      }),
    );
}
