import { pino } from 'pino';
import { limits } from '../../services/seckill/limits.js';
import { Database } from '../../services/seckill/redis/database.js';
import { connect } from '../../services/seckill/redis/topology.js';
import { Attempt } from '../../services/seckill/sales/attempt.js';
import { defaultLab } from '../../services/seckill/sales/catalog.js';
import { SaleStore } from '../../services/seckill/store/sale-store.js';
import { StockStore } from '../../services/seckill/store/stock-store.js';

/** Makes a sale and sells it out, a buyer to each order. The real script writes them, without the wait for HTTP. */
export async function seedOrders(redisUrl: string, id: string, count: number, holdSeconds?: number): Promise<void> {
  const topology = connect({ mode: 'single', urls: [redisUrl], sentinelName: '' }, pino({ level: 'silent' }));
  try {
    await topology.ready(10_000);
    const database = new Database(topology, false);
    const deadline = () => Date.now() + limits.deadlineMs;
    const settings = { strategy: 'atomic', open: true, edgeCached: false, holdSeconds };
    const { sale } = await new SaleStore(database).create(id, { ...settings, stocks: [['', count]] }, deadline());
    const store = new StockStore(database);
    for (let sold = 0; sold < count; sold += limits.batchSize) {
      const attempts = Array.from(
        { length: Math.min(limits.batchSize, count - sold) },
        (_, index) => new Attempt(`buyer-${sold + index}`, '', 1, '', deadline(), true),
      );
      const outcomes = await store.settle({ ...sale, id, key: id, lab: defaultLab, variant: '' }, attempts);
      const refused = outcomes.find(({ code }) => code !== 'won');
      if (refused) throw new Error(`an order for the benchmark was refused: ${refused.code}`);
    }
  } finally {
    topology.close();
  }
}
