import { Client, errors } from 'undici';
import { nowMs } from '../clock.js';
import type { Attempt } from '../history/history.js';
import { attemptList, orderList } from '../history/lists.js';
import { assembleReport, versionOf } from '../judging/assemble.js';
import { Tally } from '../judging/tally.js';
import { replyTimeoutMs } from '../load/client.js';
import { noProgress, type Progress } from '../progress.js';
import type { Report, Result } from '../results.js';
import { startingGate } from './starting-gate.js';
import { Template, type Target } from './template.js';
import { parseWon } from './won.js';

export interface ProbeOptions extends Target {
  stock: number;
  won?: string;
  requests?: number;
  connections?: number;
  progress?: Progress;
}

const maxReplyBytes = 4 * 1024 * 1024;
const summary = 'A synchronised rush, in which each request has a buyer and a key of its own.';

/** Rushes an endpoint that is not ours. It sends each request once, and counts each win as one unit sold. */
export async function probe(options: ProbeOptions): Promise<Report> {
  const { stock, won = '2xx', requests = Math.max(200, stock * 2), progress = noProgress } = options;
  if (requests <= stock)
    throw new Error(`--requests (${requests}) must exceed --stock (${stock}), or nothing can be oversold`);
  const connections = Math.min(options.connections ?? 50, requests);
  const [template, isWin, startedMs] = [new Template(options), parseWon(won), Date.now()];
  // The query, the headers and the body may hold secrets, and a report is made to be shared.
  const { origin, host, pathname } = template.url;
  const name = host + pathname.replace(/%7B/g, '{').replace(/%7D/g, '}');
  const tally = new Tally({
    scenario: 'probe',
    strategy: name,
    replicas: 0,
    promised: true,
    unchecked: ['undersold', 'duplicates', 'lost'],
    settings: { stock, requests, connections },
  });

  const [attempts, orders, gate] = [attemptList(), orderList(), startingGate(connections)];
  let [sent, openedMs] = [0, 0];
  const opened = gate.opened.then(() => (openedMs = nowMs()));

  async function ask(client: Client, index: number): Promise<Pick<Attempt, 'outcome' | 'code'>> {
    try {
      const signal = AbortSignal.timeout(replyTimeoutMs);
      const { statusCode, body } = await client.request({ ...template.fill(index), signal, idempotent: false });
      if (isWin(statusCode, await body.text())) return { outcome: 'won' };
      return { outcome: statusCode < 500 || statusCode === 503 ? 'refused' : 'unknown', code: `http_${statusCode}` };
    } catch (error) {
      if (error instanceof errors.InvalidArgumentError || error instanceof errors.NotSupportedError) throw error;
      return { outcome: 'unknown', code: 'no_reply' };
    }
  }

  async function rush(client: Client): Promise<void> {
    // A connection stops at its third silence in a row, so that a dead endpoint ends the run.
    for (let silences = 0; sent < requests && silences < 3;) {
      const [buyer, sentMs] = [sent++, nowMs()];
      const answer = await ask(client, buyer);
      await opened;
      silences = answer.code === 'no_reply' ? silences + 1 : 0;
      tally.meter.recordLatency(nowMs() - Math.max(sentMs, openedMs));
      attempts.push({ ...answer, buyer, quantity: 1, sentMs });
      if (answer.outcome === 'won') orders.push({ order: orders.length + 1, buyer, quantity: 1, status: 'confirmed' });
      progress.show(name, attempts.length, requests);
    }
  }

  const clients = Array.from(
    { length: connections },
    () => new Client(origin, { connect: gate.connect, maxResponseSize: maxReplyBytes }),
  );
  const reached = opened.catch((cause: NodeJS.ErrnoException) => {
    throw new Error(`cannot reach ${origin}: ${cause.message.trim() || cause.code}`, { cause });
  });
  try {
    await Promise.all([reached, ...clients.map(rush)]);
  } finally {
    await Promise.all(clients.map((client) => client.destroy()));
  }

  tally.add({ total: stock, attempts, orders, elapsedMs: nowMs() - openedMs });
  const result = withDoubts(tally.result());
  const report = assembleReport({
    kind: 'probe',
    command: `seckill probe ${template.url.protocol}//${name} --stock ${stock} --requests ${requests} --connections ${connections}`,
    startedMs,
    settings: { method: template.method, won },
    versions: { undici: versionOf('undici') },
    scenarios: [{ name: 'probe', summary }],
    strategies: [{ name, summary: 'The endpoint that was probed.', safeUnder: [] }],
    results: [result],
  });
  if (!result.unjudged) {
    report.verdict.summary = `${name} ${result.held ? 'did not oversell' : 'oversold'}: ${result.won} requests won ${stock} units.`;
  }
  return report;
}

/** With no order list to settle them, too few wins or any unknown outcome leave the question open. */
function withDoubts(result: Result): Result {
  const { held, won, unknown, stock } = result;
  if (!held || (won === stock && unknown === 0)) return { ...result, evidence: [] };
  const unjudged =
    won + unknown > stock
      ? `${won} requests won, and ${unknown} more failed in a way that may have bought`
      : `only ${won} requests won, so the last of ${stock} units was never contested`;
  return { ...result, held: false, unjudged };
}
