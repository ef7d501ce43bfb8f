import { setTimeout as sleep } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import { until } from '../until.js';
import { withRedis } from './admin.js';

/** Short enough that no client takes the silence for a dead server. */
const PAUSE_MS = 1000;
/** For clients whose write comes just behind the first. */
const GATHER_MS = 50;

/** The ids of the clients whose last command, which is one of `commands`, is being held back. */
async function heldBack(redis: Redis, commands: RegExp): Promise<string[]> {
  const clients = ((await redis.client('LIST', 'TYPE', 'NORMAL')) as string).split('\n');
  return clients
    .filter((line) => / flags=\w*b/.test(line) && commands.test(line))
    .map((line) => /^id=(\d+)/.exec(line)![1]!);
}

/**
 * Redis runs paused writes in the order of their arrival, and sends replies only when it has run them all. So a
 * CLIENT KILL queued behind the clients' scripts falls exactly between their effects and their replies.
 */
async function cutOnce(admin: Redis, killer: Redis): Promise<number> {
  await admin.client('PAUSE', PAUSE_MS, 'WRITE');
  let cutting: Promise<unknown[]>;
  try {
    const scripts = (): Promise<string[]> => heldBack(admin, / cmd=eval/);
    await until('a script', async () => (await scripts()).length, { timeoutMs: PAUSE_MS / 2, everyMs: 2 });
    await sleep(GATHER_MS);
    const victims = await scripts();
    // PUBLISH is held back like a write, and holds the kills behind it.
    const batch = killer.pipeline().publish('seckill:cut', '');
    for (const id of victims) batch.client('KILL', 'ID', id);
    cutting = batch.exec().then((replies) => (replies ?? []).slice(1).filter(([, killed]) => killed === 1));
    const queued = async (): Promise<number> => (await heldBack(admin, / cmd=publish/)).length;
    await until('the cut to be queued', queued, { timeoutMs: PAUSE_MS / 4, everyMs: 2 });
  } finally {
    await admin.client('UNPAUSE');
  }
  return (await cutting).length;
}

export function cutConnections(url: string): Promise<number> {
  const attempt = (): Promise<number> => withRedis(url, (admin) => withRedis(url, (killer) => cutOnce(admin, killer)));
  return until('a write whose connection could be cut', attempt, { timeoutMs: 3000 });
}
