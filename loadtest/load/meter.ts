import { createHistogram } from 'node:perf_hooks';
import type { Latency } from '../results.js';

/** Counts and times what the history does not keep. One meter serves all the rounds of a result. */
export class Meter {
  retries = 0;
  busy = 0;
  edgeHits = 0;
  readonly #latencyMicros = createHistogram();

  recordLatency(ms: number): void {
    this.#latencyMicros.record(Math.max(1, Math.round(ms * 1000)));
  }

  latencyMs(): Latency {
    const histogram = this.#latencyMicros;
    const at = (percentile: number) => Math.round(histogram.percentile(percentile) / 10) / 100;
    return { p50: at(50), p99: at(99), max: at(100) };
  }
}
