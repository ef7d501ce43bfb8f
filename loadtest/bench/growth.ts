/** Does a sale get slower, or dearer, as it grows? */
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { against, medians, msEach, within } from './contest.js';
import { longestBlockMs, placeOrders, redisInfo, redisUrl } from './direct.js';
import type { Rig, Site } from './rig.js';
import type { BenchRow } from './row.js';
import { PLENTY, sell } from './selling.js';

const bench = 'growth';
const READS = 200;
const settings = { stock: PLENTY, strategy: 'batched', limitPerBuyer: 1 };

const read = async <Body>({ operator }: Site, path: string): Promise<Body> =>
  JSON.parse(await operator.send('GET', path)) as Body;

const readMs = ({ operator }: Site, path: string) => msEach(READS, () => operator.send('GET', path));

/** A rewrite of the append-only file would take a core from whichever run it met. */
async function untilRedisIsIdle(site: Site): Promise<void> {
  while (await redisInfo(site, 'aof_rewrite_in_progress', 'lazyfree_pending_objects')) await sleep(100);
}

export async function benchGrowth(rig: Rig): Promise<BenchRow[]> {
  const site = await rig.site();
  const { orders, rounds } = rig.options;
  const size = orders.toLocaleString('en-US');
  const largePrefix = rig.newSalePrefix();
  const [large, small] = [`${largePrefix}0`, rig.newSalePrefix()];
  for (const id of [large, small]) await site.operator.createSale(id, settings);

  const emptyBytes = await redisInfo(site, 'used_memory');
  await placeOrders(redisUrl(site), large, orders);
  await untilRedisIsIdle(site);
  const bytes = ((await redisInfo(site, 'used_memory')) - emptyBytes) / orders;
  await placeOrders(redisUrl(site), small, Math.ceil(orders / 10));
  await untilRedisIsIdle(site);
  const rows = [within({ bench, figure: `memory an order, at ${size}`, unit: 'bytes', ours: bytes }, 200)];

  const pathsOf = async (id: string, count: number): Promise<Record<string, string>> => {
    const { incarnation } = await read<{ incarnation: string }>(site, `/sales/${id}`);
    return {
      '/stock': `/stock?id=${id}`,
      'a page of orders': `/sales/${id}/orders?cursor=${incarnation}-${Math.floor(count / 2)}`,
      'a page of events': `/sales/${id}/events?cursor=${incarnation}-${Math.floor(count / 2)}`,
      "one buyer's orders": `/sales/${id}/orders?buyer=d000000007`,
    };
  };
  const [largePaths, smallPaths] = [await pathsOf(large, orders), await pathsOf(small, orders / 10)];
  for (const [figure, path] of Object.entries(largePaths)) {
    const [ours, theirs] = await medians([readMs(site, path), readMs(site, smallPaths[figure]!)], rounds);
    rows.push(against({ bench, figure, unit: 'ms', ours: ours! }, 'a tenth the size', theirs!, { atMost: 1.25 }));
  }

  const rateOf = (existing?: string) => async (): Promise<number> => {
    await untilRedisIsIdle(site);
    return (await sell(rig, { existing })).perSecond;
  };
  const [full, empty] = await medians([rateOf(largePrefix), rateOf()], rounds);
  rows.push(
    against({ bench, figure: `orders, after ${size}`, unit: '/s', ours: full! }, 'an empty sale', empty!, {
      atLeast: 0.9,
    }),
  );

  await untilRedisIsIdle(site);
  const auditMs = await longestBlockMs(site, async () => {
    if (!(await read<{ ok: boolean }>(site, `/sales/${large}/audit`)).ok)
      throw new Error('the large sale failed its audit');
  });
  const deleteMs = await longestBlockMs(site, () => site.operator.deleteSale(large));
  await untilRedisIsIdle(site);
  return [
    ...rows,
    within({ bench, figure: 'longest block of Redis in /audit', unit: 'ms', ours: auditMs }, 20),
    within({ bench, figure: 'longest block of Redis in DELETE', unit: 'ms', ours: deleteMs }, 20),
    await benchSaleList(rig, site),
  ];
}

async function benchSaleList(rig: Rig, site: Site): Promise<BenchRow> {
  const timeAfterAdding = async (count: number): Promise<number> => {
    await pLimit(50).map(Array.from({ length: count }), () => site.operator.createSale(rig.newSalePrefix(), settings));
    return (await medians([readMs(site, '/sales?limit=20')], rig.options.rounds))[0]!;
  };
  const [few, many] = [await timeAfterAdding(500), await timeAfterAdding(4500)];
  return against({ bench, figure: 'a page of 5,000 sales', unit: 'ms', ours: many }, 'a tenth the size', few, {
    atMost: 1.25,
  });
}
