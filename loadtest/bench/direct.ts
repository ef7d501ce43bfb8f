/** Drives the store without HTTP, and asks Redis what that cost it. */
import { randomUUID } from 'node:crypto';
import { pino } from 'pino';
import { ask } from '../../infra/redis/admin.js';
import { Database } from '../../services/seckill/redis/database.js';
import { connect } from '../../services/seckill/redis/topology.js';
import { Attempt } from '../../services/seckill/sales/attempt.js';
import { Catalog } from '../../services/seckill/sales/catalog.js';
import { loadDefinitions, StrategySet } from '../../services/seckill/sales/strategy-set.js';
import { SaleStore, type NewSale } from '../../services/seckill/store/sale-store.js';
import { StockStore } from '../../services/seckill/store/stock-store.js';
import type { Site } from './rig.js';

export const redisUrl = ({ cluster }: Site): string => cluster.processes('data')[0]!.url;

async function withDatabase(url: string, work: (database: Database) => Promise<unknown>): Promise<void> {
  const topology = connect({ mode: 'single', urls: [url] }, pino({ level: 'silent' }));
  try {
    await topology.ready(10_000);
    await work(new Database(topology));
  } finally {
    topology.close();
  }
}

/** Places `count` orders, 256 at a time, each with a 10-character buyer of its own and a 36-character key. */
export function placeOrders(url: string, id: string, count: number): Promise<void> {
  return withDatabase(url, async (database) => {
    const strategies = new StrategySet(await loadDefinitions([]), { store: new StockStore(database), lockNodes: [] });
    const { sale, strategy } = (await new Catalog(new SaleStore(database), strategies).load(id))!;
    let placed = 0;
    const buyer = async (): Promise<void> => {
      while (placed < count) {
        const attempt = new Attempt(
          `d${String(placed++).padStart(9, '0')}`,
          randomUUID(),
          1,
          '',
          Date.now() + 5000,
          true,
        );
        await strategy.buy(sale, attempt);
        if (attempt.binding?.code !== 'won') throw new Error(`an order in ${id} was refused`);
      }
    };
    await Promise.all(Array.from({ length: 256 }, buyer));
  });
}

/** Makes a sale of `count` units, and sells it out. */
export async function seedOrders(url: string, id: string, count: number, holdSeconds?: number): Promise<void> {
  const sale: NewSale = { stocks: [['', count]], strategy: 'batched', open: true, edgeCached: true, holdSeconds };
  await withDatabase(url, (database) => new SaleStore(database).create(id, sale, Date.now() + 5000));
  await placeOrders(url, id, count);
}

/** The sum of some of INFO's figures. */
export async function redisInfo(site: Site, ...names: string[]): Promise<number> {
  const info = await ask(redisUrl(site), 'INFO');
  return names.reduce((sum, name) => sum + Number(new RegExp(`^${name}:([\\d.]+)`, 'm').exec(info)?.[1]), 0);
}

/** How long the slowest command blocked Redis while `work` ran. */
export async function longestBlockMs(site: Site, work: () => Promise<unknown>): Promise<number> {
  const url = redisUrl(site);
  await ask(url, 'CONFIG', 'SET', 'slowlog-log-slower-than', 20, 'slowlog-max-len', 100_000);
  await ask(url, 'SLOWLOG', 'RESET');
  await work();
  const entries = await ask<[id: number, at: number, micros: number][]>(url, 'SLOWLOG', 'GET', -1);
  await ask(url, 'CONFIG', 'SET', 'slowlog-log-slower-than', 10_000, 'slowlog-max-len', 128);
  return entries.reduce((longest, [, , micros]) => Math.max(longest, micros), 20) / 1000;
}
