/** One of the benchmark's processes: it runs each job that its parent sends, and answers with what it measured. */
import { Redis } from 'ioredis';
import { contendersOn, type Library } from './contenders.js';

export interface Job {
  library: Library;
  retryMs: number;
  name: string;
  waiters: number;
  /** Whether the critical section holds one Redis command, or nothing. */
  command: boolean;
  durationMs: number;
}

export interface Tally {
  /** Grants within the job's duration. */
  grants: number;
  /** Every wait, also those still open at the end: leaving them out would hide a starved waiter. */
  waitsMs: Float64Array;
}

const redis = new Redis(process.env.BENCH_REDIS_URL!);
const contenders = contendersOn(redis);

async function run({ library, retryMs, name, waiters, command, durationMs }: Job): Promise<Tally> {
  const endMs = performance.now() + durationMs;
  const waitsMs: number[] = [];
  let grants = 0;

  async function contend(): Promise<void> {
    const acquire = contenders[library](name, retryMs);
    for (let askedAtMs = performance.now(); askedAtMs < endMs; askedAtMs = performance.now()) {
      const held = await acquire();
      const grantedAtMs = performance.now();
      waitsMs.push(grantedAtMs - askedAtMs);
      if (grantedAtMs < endMs) grants++;
      if (command) await redis.incr('counter');
      await held.release();
    }
  }

  await Promise.all(Array.from({ length: waiters }, contend));
  return { grants, waitsMs: Float64Array.from(waitsMs) };
}

process.on('message', (job: Job) => void run(job).then((tally) => process.send!(tally)));
process.on('disconnect', () => process.exit());
await redis.ping();
process.send!('ready');
