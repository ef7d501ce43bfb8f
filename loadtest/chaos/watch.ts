import { until } from '../../infra/until.js';
import { nowMs } from '../clock.js';
import type { Reply } from '../load/reply.js';
import type { Timeline } from '../results.js';

const bucketMs = 100;

/** Follows one round as it happens: faults wait on what it has seen, and the report draws it. */
export class Watch {
  readonly startMs = nowMs();
  readonly timeline: Timeline = { bucketMs, buckets: [], marks: [] };
  readonly replies = { won: 0, refused: 0, again: 0, unknown: 0 };
  /** Replies that were neither an answer nor `busy`. */
  failures = 0;
  /** Orders written, by the trace. */
  writes = 0;
  /** The longest time without an answer, from the first mark to `stopTimingStall`. */
  stallMs = 0;
  #silentSinceMs?: number;
  readonly #connections: number;

  constructor(connections: number) {
    this.#connections = connections;
  }

  get answers(): number {
    return this.replies.won + this.replies.refused;
  }

  hear(reply: Reply): void {
    const now = nowMs();
    const { buckets } = this.timeline;
    while (buckets.length * bucketMs <= now - this.startMs) {
      buckets.push({ atMs: buckets.length * bucketMs, won: 0, refused: 0, failed: 0 });
    }
    this.replies[reply.kind]++;
    if (reply.kind === 'won' || reply.kind === 'refused') {
      buckets.at(-1)![reply.kind]++;
      if (this.#silentSinceMs === undefined) return;
      this.stallMs = Math.max(this.stallMs, now - this.#silentSinceMs);
      this.#silentSinceMs = now;
    } else {
      buckets.at(-1)!.failed++;
      if (reply.code !== 'busy') this.failures++;
    }
  }

  /** Marks the time that `fault` takes on the timeline. */
  async mark<Result>(label: string, fault: () => Promise<Result>): Promise<Result> {
    const sinceStart = () => Math.round(nowMs() - this.startMs);
    const fromMs = sinceStart();
    this.#silentSinceMs ??= nowMs();
    try {
      return await fault();
    } finally {
      this.timeline.marks.push({ label, fromMs, toMs: sinceStart() });
    }
  }

  stopTimingStall(): void {
    if (this.#silentSinceMs !== undefined) this.stallMs = Math.max(this.stallMs, nowMs() - this.#silentSinceMs);
    this.#silentSinceMs = undefined;
  }

  /** Whether `condition` came true in time. */
  sees(condition: () => boolean, timeoutMs: number): Promise<boolean> {
    return until('a cue', condition, { timeoutMs, everyMs: 5 }).catch(() => false);
  }

  seesAnswers(count: number, timeoutMs: number): Promise<boolean> {
    const enough = this.answers + count;
    return this.sees(() => this.answers >= enough, timeoutMs);
  }

  /** Whether more answers came than there are requests in flight: some, then, to requests sent from now on. */
  seesFreshAnswers(timeoutMs: number): Promise<boolean> {
    return this.seesAnswers(this.#connections + 1, timeoutMs);
  }
}
