/** More connections, or more requests, than the cluster can use. */
import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'undici';
import { against, medians, within } from './contest.js';
import type { Rig, Site } from './rig.js';
import { median, type BenchRow } from './row.js';
import { PLENTY, sell } from './selling.js';
import { canReadUsage, peakMegabytes } from './usage.js';

const bench = 'overload';
const FLOOD_SECONDS = 6;
const SLOW = { strategy: 'watchdog', lab: { workMs: 5 } };
/** An unloaded purchase takes a few milliseconds, and the slow sale's a few more. */
const NORMAL_MS = 30;

interface Answer {
  status: number;
  /** From when the request was due. */
  tookMs: number;
  endedAt: number;
}

let buyers = 0;

async function buy(pool: Pool, id: string, dueAt = performance.now()): Promise<Answer> {
  const { statusCode, body } = await pool.request({ method: 'POST', path: `/kill?id=${id}&buyer=o${++buyers}` });
  await body.dump();
  const endedAt = performance.now();
  return { status: statusCode, tookMs: endedAt - dueAt, endedAt };
}

async function atFixedRate(pool: Pool, id: string, perSecond: number, seconds: number): Promise<Promise<Answer>[]> {
  const startedAt = performance.now();
  const answers: Promise<Answer>[] = [];
  for (let n = 0; n < perSecond * seconds; n++) {
    const dueAt = startedAt + (n * 1000) / perSecond;
    if (dueAt > performance.now()) await sleep(dueAt - performance.now());
    // A timer can fire a little early.
    answers.push(buy(pool, id, Math.min(dueAt, performance.now())));
  }
  return answers;
}

/** Until a purchase that is sent then wins in its usual time. */
async function recoveryMs(pool: Pool, id: string): Promise<number> {
  const startedAt = performance.now();
  for (;;) {
    const { status, tookMs, endedAt } = await buy(pool, id);
    if ((status === 201 && tookMs < NORMAL_MS) || endedAt - startedAt > 10_000) return endedAt - startedAt;
    await sleep(20);
  }
}

async function newSale(rig: Rig, { operator }: Site, settings: { strategy: string }): Promise<string> {
  const prefix = rig.newSalePrefix();
  await operator.createSale(`${prefix}0`, { stock: PLENTY, limitPerBuyer: 1, ...settings });
  return prefix;
}

async function manyConnections(rig: Rig, site: Site, pool: Pool): Promise<BenchRow[]> {
  const existing = await newSale(rig, site, { strategy: 'batched' });
  const recoveries: number[] = [];
  const flood = async (): Promise<number> => {
    const { perSecond } = await sell(rig, { existing, connections: 10_000, seconds: FLOOD_SECONDS });
    recoveries.push(await recoveryMs(pool, `${existing}0`));
    return perSecond;
  };
  const usual = async (): Promise<number> => (await sell(rig, { existing })).perSecond;
  const [flooded, peak] = await medians([flood, usual], Math.min(rig.options.rounds, 3));
  const megabytes = Math.max(...site.cluster.processes('replica').map(({ pid }) => peakMegabytes(pid)));
  return [
    against({ bench, figure: 'orders, at 10,000 connections', unit: '/s', ours: flooded! }, '256 connections', peak!, {
      atLeast: 0.8,
    }),
    within({ bench, figure: 'back to normal after them', unit: 'ms', ours: Math.max(...recoveries) }, 2000),
    ...(canReadUsage ? [within({ bench, figure: "a replica's peak memory", unit: 'MB', ours: megabytes }, 256)] : []),
  ];
}

async function tooFast(rig: Rig, site: Site, pool: Pool): Promise<BenchRow[]> {
  const peak = (await medians([async () => (await sell(rig, { ...SLOW, connections: 32 })).perSecond], 1))[0]!;
  const [slow, other] = [`${await newSale(rig, site, SLOW)}0`, `${await newSale(rig, site, { strategy: 'batched' })}0`];
  const latencyOfOther = async (): Promise<number> =>
    median((await Promise.all(await atFixedRate(pool, other, 50, FLOOD_SECONDS))).map(({ tookMs }) => tookMs));
  const calmMs = await latencyOfOther();

  const [pending, besideMs] = await Promise.all([atFixedRate(pool, slow, 2 * peak, FLOOD_SECONDS), latencyOfOther()]);
  const loadEndedAt = performance.now();
  const recovered = await recoveryMs(pool, slow);
  const answers = await Promise.all(pending);
  const goodput =
    answers.filter(({ status, endedAt }) => status === 201 && endedAt <= loadEndedAt).length / FLOOD_SECONDS;
  const refusals = answers.filter(({ status }) => status === 503).map(({ tookMs }) => tookMs);
  return [
    against(
      { bench, figure: 'orders of a slow sale, at twice its rate', unit: '/s', ours: goodput },
      'its peak',
      peak,
      { atLeast: 0.8 },
    ),
    within({ bench, figure: 'median time to a 503', unit: 'ms', ours: median(refusals) }, 100),
    within({ bench, figure: 'back to normal after the load', unit: 'ms', ours: recovered }, 2000),
    against(
      { bench, figure: 'median latency of another sale meanwhile', unit: 'ms', ours: besideMs },
      'with no load',
      calmMs,
    ),
  ];
}

export async function benchOverload(rig: Rig): Promise<BenchRow[]> {
  const site = await rig.site();
  const pool = new Pool(site.cluster.url);
  try {
    return [...(await manyConnections(rig, site, pool)), ...(await tooFast(rig, site, pool))];
  } finally {
    await pool.destroy();
  }
}
