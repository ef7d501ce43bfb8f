import { Client, errors } from 'undici';
import { nowMs } from '../clock.js';
import type { Attempt } from '../history/history.js';
import { attemptList, orderList } from '../history/lists.js';
import type { Round } from '../judging/tally.js';
import { replyTimeoutMs } from '../load/client.js';
import type { Meter } from '../load/meter.js';
import { readFailure } from '../load/reply.js';
import { startingGate } from './starting-gate.js';
import type { Template } from './template.js';

export interface Rush {
  template: Template;
  isWin: (status: number, body: string) => boolean;
  requests: number;
  connections: number;
  meter: Meter;
  onAnswer: (done: number) => void;
}

const maxReplyBytes = 4 * 1024 * 1024;
/** A connection stops after this many failures in a row, so that a dead endpoint ends the run. */
const maxFailures = 3;

/** Sends each request once: an endpoint that is not ours may not know what a key is. Each win stands for an order. */
export async function rush({
  template,
  isWin,
  requests,
  connections,
  meter,
  onAnswer,
}: Rush): Promise<Omit<Round, 'total'>> {
  const { origin } = template.url;
  const [attempts, orders, gate] = [attemptList(), orderList(), startingGate(connections)];
  const opened = gate.opened.then(nowMs, (cause: NodeJS.ErrnoException) => {
    const reason = cause.code === 'ERR_SSL_WRONG_VERSION_NUMBER' ? 'it does not speak TLS' : cause.message.trim();
    throw new Error(`cannot reach ${origin}: ${reason || cause.code}`, { cause });
  });
  let sent = 0;

  async function ask(client: Client, index: number): Promise<Pick<Attempt, 'outcome' | 'code'> & { failed?: true }> {
    try {
      const signal = AbortSignal.timeout(replyTimeoutMs);
      const { statusCode, body } = await client.request({ ...template.fill(index), signal, idempotent: false });
      if (isWin(statusCode, await body.text())) return { outcome: 'won' };
      return { outcome: statusCode < 500 || statusCode === 503 ? 'refused' : 'unknown', code: `http_${statusCode}` };
    } catch (error) {
      if (error instanceof errors.InvalidArgumentError || error instanceof errors.NotSupportedError) throw error;
      const { kind, code } = readFailure(error);
      return { outcome: kind === 'unknown' ? 'unknown' : 'refused', code, failed: true };
    }
  }

  async function keepAsking(client: Client): Promise<void> {
    for (let failures = 0; sent < requests && failures < maxFailures;) {
      const [buyer, sentMs] = [sent++, nowMs()];
      const { failed, ...answer } = await ask(client, buyer);
      failures = failed ? failures + 1 : 0;
      meter.recordLatency(nowMs() - Math.max(sentMs, await opened));
      attempts.push({ ...answer, buyer, quantity: 1, sentMs });
      if (answer.outcome === 'won') orders.push({ order: orders.length + 1, buyer, quantity: 1, status: 'confirmed' });
      onAnswer(attempts.length);
    }
  }

  const options = { connect: gate.connect, maxResponseSize: maxReplyBytes };
  const clients = Array.from({ length: connections }, () => new Client(origin, options));
  try {
    const [openedMs] = await Promise.all([opened, ...clients.map(keepAsking)]);
    return { attempts, orders, elapsedMs: nowMs() - openedMs };
  } finally {
    await Promise.all(clients.map((client) => client.destroy()));
  }
}
