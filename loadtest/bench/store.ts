/** What the store costs Redis. */
import { setTimeout as sleep } from 'node:timers/promises';
import { ask } from '../../infra/redis/admin.js';
import { against, elapsedMs, medians, within } from './contest.js';
import { longestBlockMs, placeOrders, redisInfo, redisUrl } from './direct.js';
import type { Rig } from './rig.js';
import type { BenchRow } from './row.js';
import { PLENTY } from './selling.js';

const ORDERS = 30_000;
const HOLDS = 100_000;

export async function benchHotSale(rig: Rig): Promise<BenchRow[]> {
  const site = await rig.site();
  const cpuSeconds = (): Promise<number> => redisInfo(site, 'used_cpu_sys', 'used_cpu_user');
  const ordersPerCpuSecond = (strategy: string) => async (): Promise<number> => {
    const id = rig.newSalePrefix();
    await site.operator.createSale(id, { stock: PLENTY, strategy, limitPerBuyer: 1 });
    const before = await cpuSeconds();
    await placeOrders(redisUrl(site), id, ORDERS);
    return ORDERS / ((await cpuSeconds()) - before);
  };
  const [ours, atomic] = await medians(['batched', 'atomic'].map(ordersPerCpuSecond), rig.options.rounds);
  return [
    against({ bench: 'hot-sale', figure: 'orders a second of Redis CPU', unit: '/s', ours: ours! }, 'atomic', atomic!, {
      atLeast: 4,
    }),
  ];
}

export async function benchExpiry(rig: Rig): Promise<BenchRow[]> {
  const site = await rig.site();
  const id = rig.newSalePrefix();
  await site.operator.createSale(id, { stock: HOLDS, strategy: 'batched', limitPerBuyer: 1, holdSeconds: 3600 });
  await placeOrders(redisUrl(site), id, HOLDS);

  // No machine places so many in one second, so their deadlines are moved to one instant. The sweepers find them unaided.
  const key = `seckill:{${id}}:holds`;
  const dueAt = Date.now() + 3000;
  const members = await ask<string[]>(redisUrl(site), 'ZRANGE', key, 0, -1);
  for (let from = 0; from < members.length; from += 10_000) {
    await ask(redisUrl(site), 'ZADD', key, ...members.slice(from, from + 10_000).flatMap((member) => [dueAt, member]));
  }
  let backMs = 0;
  const blockMs = await longestBlockMs(site, async () => {
    await sleep(dueAt - Date.now());
    backMs = await elapsedMs(async () => {
      while ((await site.operator.stock(id)) < HOLDS && Date.now() < dueAt + 60_000) await sleep(20);
    });
  });
  return [
    within({ bench: 'expiry', figure: '100,000 holds back on sale', unit: 'ms', ours: backMs }, 5000),
    within({ bench: 'expiry', figure: 'longest block of Redis', unit: 'ms', ours: blockMs }, 20),
  ];
}
