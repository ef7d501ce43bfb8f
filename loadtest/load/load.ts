import { setTimeout as sleep } from 'node:timers/promises';
import { nowMs } from '../clock.js';
import type { Intent } from '../history/history.js';
import { purchaseOf, type Buyers, type Purchase } from './buyers.js';
import { fire } from './cannon.js';
import { Client } from './client.js';

export interface Load {
  requests: number;
  connections: number;
  /** Requests a second. Without it, each connection sends its next request as soon as the last has ended. */
  rate?: number;
  intent: (index: number) => Intent;
}

/** Sends `load` to its end. Every request is in `buyers.attempts` afterwards, unless the service stopped answering. */
export async function runLoad(
  url: string,
  buyers: Buyers,
  { requests, connections, rate, intent }: Load,
): Promise<void> {
  const client = new Client(url, buyers);
  const startMs = nowMs();
  let index = 0;

  function next(): Purchase | undefined {
    if (index >= requests || buyers.gaveUp) return undefined;
    const dueMs = rate === undefined ? undefined : startMs + (index * 1000) / rate;
    return purchaseOf(intent(index++), dueMs);
  }

  async function work(unfinished?: { purchase: Purchase; pauseMs: number }): Promise<void> {
    if (unfinished) buyers.attempts.push((await client.finish(unfinished.purchase, unfinished.pauseMs)).attempt);
    for (let purchase = next(); purchase; purchase = next()) {
      while (nowMs() < (purchase.startMs ?? 0)) await sleep(purchase.startMs! - nowMs());
      buyers.attempts.push((await client.finish(purchase)).attempt);
    }
  }

  const places = { length: Math.min(connections, requests) };
  const workers = rate === undefined ? [] : Array.from(places, () => work());
  try {
    if (rate === undefined) {
      const first = Array.from(places, () => purchaseOf(intent(index++)));
      await fire({ url, buyers, first, next, handOver: (unfinished) => workers.push(work(unfinished)) });
    }
    await Promise.all(workers);
  } finally {
    await client.close();
  }
}
