/** One timed run of purchases through nginx, checked so that a cluster which fails fast cannot look fast. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSigner } from 'fast-jwt';
import pLimit from 'p-limit';
import { request } from 'undici';
import type { Lab } from '../operator.js';
import type { Rig, Site, SiteName } from './rig.js';
import { cpuMicros } from './usage.js';
import { runWrk } from './wrk.js';

export const PLENTY = 1_000_000_000;
const TOKENS_PER_SECOND = 100_000;
const COSTED = ['nginx', 'replica', 'data'] as const;

export interface Selling {
  site?: SiteName;
  strategy?: string;
  /** With a stock, the run is a rush, and every answer counts. Without one, every request can win, and only wins count. */
  stock?: number;
  withKeys?: boolean;
  isSigned?: boolean;
  sales?: number;
  lab?: Lab;
  connections?: number;
  seconds?: number;
  /** Sells from sales that exist already, and leaves them. */
  existing?: string;
}

export interface Sold {
  perSecond: number;
  p99Ms: number;
  /** CPU time for each request that counts. */
  micros: Record<(typeof COSTED)[number], number>;
}

const tokenFiles = new WeakMap<Site, string>();

/** Enough tokens that none is used twice in a run. */
function tokenFileFor(site: Site, seconds: number): string {
  if (!tokenFiles.has(site)) {
    const sign = createSigner({ key: site.cluster.buyerSecret, expiresIn: '1h' });
    const tokens = Array.from({ length: TOKENS_PER_SECOND * seconds }, (_, n) =>
      sign({ sub: `t${String(n).padStart(9, '0')}` }),
    );
    tokenFiles.set(site, join(site.cluster.folder, 'tokens'));
    writeFileSync(tokenFiles.get(site)!, tokens.join('\n'));
  }
  return tokenFiles.get(site)!;
}

/** wrk counts every status from 400 up alike, so a few requests beside it see which one a rush gets. */
async function sampleStatuses(url: string, withKeys: boolean, until: AbortSignal): Promise<Set<number>> {
  const statuses = new Set<number>();
  for (let n = 0; !until.aborted; n++) {
    const headers = withKeys ? { 'idempotency-key': `sample-${n}` } : {};
    const { statusCode, body } = await request(`${url}&buyer=sample-${n}`, { method: 'POST', headers });
    await body.dump();
    statuses.add(statusCode);
    await sleep(250);
  }
  return statuses;
}

export async function sell(rig: Rig, selling: Selling): Promise<Sold> {
  const { strategy = 'batched', stock, sales = 1, lab, existing, withKeys = stock === undefined } = selling;
  const { connections = 256, seconds = rig.options.seconds } = selling;
  const site = await rig.site(selling.site);
  const { cluster, operator, path } = site;
  const sale = existing ?? rig.newSalePrefix();
  const ownIds = existing ? [] : Array.from({ length: sales }, (_, n) => `${sale}${n}`);
  const limit = pLimit(50);
  await limit.map(ownIds, (id) => operator.createSale(id, { stock: stock ?? PLENTY, strategy, limitPerBuyer: 1, lab }));
  const tokenFile = selling.isSigned ? tokenFileFor(site, seconds) : undefined;

  const cpuBefore = COSTED.map((role) => cpuMicros(cluster, role));
  const ended = new AbortController();
  const [run, statuses] = await Promise.all([
    runWrk(cluster.url, { path, sale, sales, withKeys, tokenFile, connections, seconds }).finally(() => ended.abort()),
    stock === undefined ? [] : sampleStatuses(`${cluster.url}${path}?id=${sale}0`, withKeys, ended.signal),
  ]);
  const won = run.answered - run.refused;
  const counted = stock === undefined ? won : run.answered;
  const micros = COSTED.map((role, at) => [role, (cpuMicros(cluster, role) - cpuBefore[at]!) / counted]);

  const name = `${selling.site ?? 'seckill'} (${strategy})`;
  const strange = [...statuses].find((status) => status !== 201 && status !== 409);
  if (won === 0 || strange)
    throw new Error(`${name} answered ${strange ?? 'no request with 201'}, so its speed means nothing`);
  if (stock !== undefined && selling.site !== 'floor' && won > stock) throw new Error(`${name} oversold`);
  await limit.map(ownIds, (id) => operator.deleteSale(id));
  return { perSecond: counted / run.seconds, p99Ms: run.p99Ms, micros: Object.fromEntries(micros) as Sold['micros'] };
}
