import { checkers } from '../checkers/index.js';
import { liveUnits, type Attempt, type Order } from '../history/history.js';
import { Meter } from '../load/meter.js';
import { checks, type Race, type Result, type Timeline } from '../results.js';

/** One sale, played to its end. */
export interface Round {
  total: number;
  limitPerBuyer?: number | null;
  attempts: Iterable<Attempt>;
  /** Absent if the list could not be read; `unjudged` then says so. */
  orders?: Iterable<Order>;
  elapsedMs: number;
  foreignReleases?: number;
  race?: Race;
  unjudged?: string;
  violation?: string;
  timeline?: Timeline;
  stallMs?: number;
  faults?: number;
}

export type Subject = Pick<
  Result,
  'scenario' | 'strategy' | 'replicas' | 'condition' | 'promised' | 'control' | 'unchecked' | 'settings'
>;

const maxEvidence = 5;

/** Judges rounds as they end and sums them into one result, so that no history outlives its round. */
export class Tally {
  readonly meter = new Meter();
  readonly #subject: Subject;
  readonly #sums = {
    rounds: 0,
    failedRounds: 0,
    stock: 0,
    sold: 0,
    won: 0,
    refused: 0,
    unknown: 0,
    foreignReleases: 0,
    elapsedMs: 0,
  };
  readonly #found = { oversold: 0, undersold: 0, duplicates: 0, lost: 0 };
  readonly #refusals = new Map<string, number>();
  readonly #evidence: Result['evidence'] = [];
  readonly #notes: Pick<Result, 'race' | 'unjudged' | 'violation' | 'timeline' | 'stallMs' | 'faults'> = {};

  constructor(subject: Subject) {
    this.#subject = subject;
  }

  get rounds(): number {
    return this.#sums.rounds;
  }

  get failed(): boolean {
    return this.#sums.failedRounds > 0;
  }

  add(round: Round): void {
    const [sums, notes, failedBefore] = [this.#sums, this.#notes, this.failed];
    sums.rounds++;
    sums.stock += round.total;
    sums.elapsedMs += round.elapsedMs;
    sums.foreignReleases += round.foreignReleases ?? 0;
    const unjudged = this.#count(round.attempts);
    if (this.#check(round) > 0 || round.violation) sums.failedRounds++;

    notes.unjudged ??= round.unjudged ?? unjudged;
    notes.violation ??= round.violation;
    notes.race ??= round.race;
    // The round to draw is the first that failed, or else the first whose fault landed.
    if (!failedBefore && (this.failed || !notes.faults)) notes.timeline = round.timeline;
    if (round.faults !== undefined) notes.faults = (notes.faults ?? 0) + round.faults;
    if (round.stallMs !== undefined) notes.stallMs = Math.max(notes.stallMs ?? 0, Math.round(round.stallMs));
  }

  result(): Result {
    const { won, refused, unknown, elapsedMs } = this.#sums;
    const { retries, busy, edgeHits } = this.meter;
    const requests = won + refused + unknown;
    const perSecond = (count: number) => (elapsedMs > 0 ? Math.round((count * 10_000) / elapsedMs) / 10 : 0);
    const unjudged = this.failed ? undefined : this.#notes.unjudged;
    return {
      ...this.#subject,
      ...this.#sums,
      requests,
      ...this.#found,
      retries,
      busy,
      edgeHits,
      refusals: Object.fromEntries(this.#refusals),
      elapsedMs: Math.round(elapsedMs * 100) / 100,
      requestsPerSecond: perSecond(requests),
      ordersPerSecond: perSecond(won),
      latencyMs: this.meter.latencyMs(),
      held: !this.failed && unjudged === undefined,
      evidence: this.#evidence,
      ...this.#notes,
      unjudged,
    };
  }

  /** Says why, if these attempts can prove nothing. */
  #count(attempts: Iterable<Attempt>): string | undefined {
    const wonBefore = this.#sums.won;
    let lastCode = 'no reply';
    for (const { outcome, code } of attempts) {
      this.#sums[outcome]++;
      if (code) lastCode = code;
      if (code && outcome === 'refused') this.#refusals.set(code, (this.#refusals.get(code) ?? 0) + 1);
    }
    return this.#sums.won === wonBefore ? `no request won (the last was answered ${lastCode})` : undefined;
  }

  /** How much the checkers found. */
  #check({ total, limitPerBuyer = null, attempts, orders }: Round): number {
    if (!orders) return 0;
    let found = 0;
    this.#sums.sold += liveUnits(orders);
    for (const check of checks) {
      if (this.#subject.unchecked?.includes(check)) continue;
      const { count, evidence } = checkers[check]({ total, limitPerBuyer, attempts, orders });
      const room = maxEvidence - this.#evidence.filter((each) => each.check === check).length;
      this.#evidence.push(...evidence.slice(0, room).map((detail) => ({ check, detail })));
      this.#found[check] += count;
      found += count;
    }
    return found;
  }
}
