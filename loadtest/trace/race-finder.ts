import { LRUCache } from 'lru-cache';
import type { Race, RacingRequest } from '../results.js';
import type { TraceStep } from './trace.js';

/** A sale oversells at its end, so only its last writers matter, and memory stays flat however long it runs. */
const maxWriters = 2000;
const maxInProgress = 20_000;

interface Writer {
  steps: TraceStep[];
  /** The read that its write relied on. */
  read: TraceStep;
  wrote: TraceStep;
}

/** Watches one sale's trace for two requests that read the same stock and both wrote. */
export class RaceFinder {
  writes = 0;
  foreignReleases = 0;
  readonly #inProgress = new LRUCache<string, TraceStep[]>({ max: maxInProgress });
  readonly #writers = new LRUCache<string, Writer>({ max: maxWriters });

  add(step: TraceStep): void {
    const id = `${step.replica} ${step.request}`;
    const steps = this.#inProgress.get(id) ?? [];
    steps.push(step);
    if (step.foreign) this.foreignReleases++;
    if (step.trace === 'released') this.#inProgress.delete(id);
    else this.#inProgress.set(id, steps);

    if (step.trace !== 'wrote') return;
    this.writes++;
    const read = steps.findLast(({ trace }) => trace === 'read');
    if (read) this.#writers.set(id, { steps, read, wrote: step });
  }

  /** The race nearest the last unit, preferring one whose write took the stock below zero. */
  find(): Race | undefined {
    const writers = [...this.#writers.values()].sort((a, b) => a.read.atMs - b.read.atMs);
    const previous = new Map<number | undefined, Writer>();
    const pairs: [Writer, Writer][] = [];
    for (const writer of writers) {
      const rival = previous.get(writer.read.stock);
      // The two must overlap: stock that came back, or another segment's, can give the same figure later.
      if (rival && writer.read.atMs <= rival.wrote.atMs + overlapSlackMs(writer)) pairs.push([rival, writer]);
      previous.set(writer.read.stock, writer);
    }
    const wentNegative = (pair: Writer[]) => Number(pair.some(({ wrote }) => (wrote.stock ?? 0) < 0));
    const [best] = pairs.sort((a, b) => wentNegative(b) - wentNegative(a) || a[0].read.stock! - b[0].read.stock!);
    return best && describe(best);
  }
}

/** A step is logged when its reply is handled, so a read may be logged after a write that Redis ran later. */
const overlapSlackMs = ({ wrote }: Writer): number => ((wrote.stock ?? 0) < 0 ? Infinity : 0);

function describe([first, second]: [Writer, Writer]): Race {
  const originMs = Math.min(first.steps[0]!.atMs, second.steps[0]!.atMs);
  const request = ({ steps, read }: Writer): RacingRequest => ({
    request: String(read.request),
    buyer: read.buyer ?? null,
    replica: read.replica,
    steps: steps.map(({ trace, atMs, stock, foreign }) => ({
      step: trace,
      atMs: Math.round((atMs - originMs) * 1000) / 1000,
      ...(stock !== undefined && { stock }),
      ...(foreign && { foreign }),
    })),
  });
  return { sale: first.read.sale, stock: first.read.stock!, requests: [request(first), request(second)] };
}
