import type { Database } from './database.js';

/** Redis's time as seen from here, so that nothing depends on this machine's clock. */
export class RedisClock {
  #offsetMs = performance.timeOrigin;

  constructor(private readonly database: Database) {}

  nowMs(): number {
    return performance.now() + this.#offsetMs;
  }

  async sync(): Promise<void> {
    const askedAt = performance.now();
    const [seconds, micros] = await this.database.run('read', 'seckill:clock', (client) => client.time());
    const redisMs = Number(seconds) * 1000 + Number(micros) / 1000;
    // The sample only bounds the offset. A slow reply gives wide bounds, and so leaves a good estimate alone.
    this.#offsetMs = Math.min(Math.max(this.#offsetMs, redisMs - performance.now()), redisMs - askedAt);
  }
}
