import { fork, type ChildProcess } from 'node:child_process';
import { ask } from '../../../infra/redis/admin.js';
import type { Job, Tally } from './worker.js';

export interface Figures {
  grantsPerSecond: number;
  p99WaitMs: number;
  longestWaitMs: number;
  /** Of the process that got the fewest grants. */
  sharePercent: number;
  /** Redis's reads from its sockets, for each grant. */
  roundTrips: number;
}

function nextMessage<T>(worker: ChildProcess): Promise<T> {
  return new Promise((resolve, reject) => {
    const fail = () => reject(new Error('a worker of the lock benchmark ended early'));
    worker.once('exit', fail).once('message', (message) => {
      worker.off('exit', fail);
      resolve(message as T);
    });
  });
}

/** Two processes on one Redis. They end when this one does. */
export class Workers {
  readonly #url: string;
  readonly #processes: ChildProcess[];
  readonly #ready: Promise<unknown>;

  constructor(url: string) {
    const options = { env: { ...process.env, BENCH_REDIS_URL: url }, serialization: 'advanced' as const, execArgv: [] };
    this.#url = url;
    this.#processes = [1, 2].map(() => fork(new URL('./worker.js', import.meta.url), options));
    this.#ready = Promise.all(this.#processes.map(nextMessage));
  }

  async measure(processes: number, job: Job): Promise<Figures> {
    await this.#ready;
    const readsBefore = await this.#reads();
    const tallies = await Promise.all(
      this.#processes.slice(0, processes).map((worker) => {
        worker.send(job);
        return nextMessage<Tally>(worker);
      }),
    );
    const reads = (await this.#reads()) - readsBefore;

    const waitsMs = Float64Array.from(tallies.flatMap((tally) => Array.from(tally.waitsMs))).sort();
    const shares = tallies.map((tally) => tally.grants);
    const grants = shares.reduce((sum, share) => sum + share);
    return {
      grantsPerSecond: (grants * 1000) / job.durationMs,
      p99WaitMs: waitsMs[Math.ceil(waitsMs.length * 0.99) - 1]!,
      longestWaitMs: waitsMs.at(-1)!,
      sharePercent: (100 * Math.min(...shares)) / grants,
      roundTrips: reads / waitsMs.length,
    };
  }

  stop(): void {
    for (const worker of this.#processes) worker.kill();
  }

  async #reads(): Promise<number> {
    return Number(/total_reads_processed:(\d+)/.exec(await ask(this.#url, 'INFO', 'stats'))![1]);
  }
}
