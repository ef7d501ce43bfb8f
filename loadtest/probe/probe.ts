import { assembleReport, versionOf } from '../judging/assemble.js';
import { Tally } from '../judging/tally.js';
import { noProgress, type Progress } from '../progress.js';
import type { Report, Result } from '../results.js';
import { shellWords } from '../shell-words.js';
import { rush } from './rush.js';
import { Template, type Target } from './template.js';
import { parseWon } from './won.js';

export interface ProbeOptions extends Target {
  stock: number;
  won?: string;
  requests?: number;
  connections?: number;
  progress?: Progress;
}

const summary = 'A synchronised rush, in which each request is sent once.';

/** Rushes the user's own endpoint, and says whether more requests won than there were units. */
export async function probe(options: ProbeOptions): Promise<Report> {
  const { stock, won = '2xx', requests = Math.max(200, stock * 2), progress = noProgress } = options;
  if (requests <= stock)
    throw new Error(`--requests (${requests}) must exceed --stock (${stock}), or nothing can be oversold`);
  const connections = Math.min(options.connections ?? 50, requests);
  const [template, isWin, startedMs] = [new Template(options), parseWon(won), Date.now()];
  const { name } = template;
  const settings = { stock, requests, connections };
  const tally = new Tally({
    scenario: 'probe',
    strategy: name,
    replicas: 0,
    promised: true,
    unchecked: ['undersold', 'duplicates', 'lost'],
    settings,
  });

  const onAnswer = (done: number) => progress.show(name, done, requests);
  tally.add({
    total: stock,
    ...(await rush({ template, isWin, requests, connections, meter: tally.meter, onAnswer })),
  });
  // The checker's examples name orders, and here those are only the wins, numbered.
  const result = withDoubts({ ...tally.result(), evidence: [] });

  const flags = Object.entries({ ...settings, won }).flatMap(([flag, value]) => [`--${flag}`, String(value)]);
  const report = assembleReport({
    kind: 'probe',
    command: shellWords(['seckill', 'probe', ...template.withoutSecrets(), ...flags]),
    startedMs,
    settings: { method: template.method, won },
    versions: { undici: versionOf('undici') },
    scenarios: [{ name: 'probe', summary }],
    strategies: [{ name, summary: 'The endpoint that was probed.', safeUnder: [] }],
    results: [result],
  });
  if (!result.unjudged) {
    report.verdict.summary = `${name} ${result.held ? 'did not oversell' : 'oversold'}: ${result.won} won, with a stock of ${stock}.`;
  }
  if (result.won === requests) {
    report.verdict.problems.push(
      `Every request won. If a refusal also fits --won ${won}, name text that only a win has.`,
    );
  }
  return report;
}

/** With no order list to settle them, too few wins or any unknown outcome leave the question open. */
function withDoubts(result: Result): Result {
  const { held, won, unknown, stock } = result;
  if (!held || (won === stock && unknown === 0)) return result;
  const unjudged =
    won + unknown > stock
      ? `${won} won, and ${unknown} more failed in a way that may have bought`
      : `only ${won} won, so the last of ${stock} units was never contested`;
  return { ...result, held: false, unjudged };
}
