import type { Logger } from 'pino';
import { createApp } from './app.js';
import { createBuyerOf } from './auth/buyer-tokens.js';
import { Callers } from './auth/callers.js';
import { drain } from './drain.js';
import { createLog, faultLogger } from './log.js';
import { Metrics } from './metrics.js';
import { createClient, untilReady } from './redis/client.js';
import { RedisClock } from './redis/clock.js';
import { Database } from './redis/database.js';
import { readDurability, refuseEviction } from './redis/durability.js';
import { connect } from './redis/topology.js';
import { Catalog } from './sales/catalog.js';
import { Checkout } from './sales/checkout.js';
import { loadDefinitions, StrategySet } from './sales/strategy-set.js';
import { Sweeper } from './sales/sweeper.js';
import type { Settings } from './settings.js';
import { LogStore } from './store/log-store.js';
import { OrderStore } from './store/order-store.js';
import { SaleStore } from './store/sale-store.js';
import { StockStore } from './store/stock-store.js';

const DATA_WAIT_MS = 30_000;
/** A lock node that is down fails its own strategies, and no others. */
const LOCK_NODE_WAIT_MS = 2000;
const CLOCK_SYNC_MS = 1000;

export interface Replica {
  url: string;
  /** Finishes the requests in hand, and closes every connection. */
  stop(): Promise<void>;
}

/** Puts one replica together, and resolves once it listens. */
export async function startReplica(
  settings: Settings,
  log: Logger = createLog(settings.SECKILL_NAME, settings.SECKILL_LOG_LEVEL),
): Promise<Replica> {
  const definitions = await loadDefinitions(settings.SECKILL_STRATEGY_FILES);
  const logFault = faultLogger(log);
  const metrics = new Metrics();

  const topology = connect(
    {
      mode: settings.SECKILL_REDIS_MODE,
      urls: settings.SECKILL_REDIS_URL,
      sentinelName: settings.SECKILL_REDIS_SENTINEL_NAME,
      waitsForReplicas: settings.SECKILL_REDIS_WAIT,
    },
    log,
  );
  const database = new Database(topology);
  const clock = new RedisClock(database);
  const lockNodes = settings.SECKILL_LOCK_URLS.map((url) => createClient(url, log));

  const sales = new SaleStore(database);
  const orders = new OrderStore(database);
  const strategies = new StrategySet(definitions, {
    store: new StockStore(database, (size) => metrics.countBatch(size)),
    lockNodes,
    zookeeperUrl: settings.SECKILL_ZOOKEEPER_URL,
    postgresUrl: settings.SECKILL_POSTGRES_URL,
  });
  const sweeper = new Sweeper(sales.index, orders, logFault);
  const clockSync = setInterval(() => void clock.sync().catch(logFault), CLOCK_SYNC_MS);

  async function disconnect(): Promise<void> {
    clearInterval(clockSync);
    sweeper.stop();
    await strategies.close();
    for (const client of lockNodes) client.disconnect();
    topology.close();
  }

  try {
    await Promise.all([
      topology.ready(DATA_WAIT_MS),
      Promise.allSettled(lockNodes.map((node) => untilReady(node, LOCK_NODE_WAIT_MS))),
    ]);
    await clock.sync();
    const durability = await readDurability(database);
    refuseEviction(durability);
    if (durability.appendonly !== 'yes' || durability.appendfsync !== 'always') {
      log.warn({ durability }, 'Redis may not sync each write to disk, so its crash could lose acknowledged orders');
    }

    const tokens = {
      secret: settings.SECKILL_BUYER_SECRET,
      jwksUrl: settings.SECKILL_JWKS_URL,
      issuer: settings.SECKILL_JWT_ISSUER,
      audience: settings.SECKILL_JWT_AUDIENCE,
    };
    const app = await createApp({
      replicaName: settings.SECKILL_NAME,
      callers: new Callers(settings.SECKILL_OPERATOR_TOKEN, await createBuyerOf(tokens, () => clock.nowMs())),
      // A sale asks for its trace by having `lab`, whatever the level of the log.
      checkout: new Checkout(new Catalog(sales, strategies), metrics, log.child({}, { level: 'info' }), logFault),
      log: new LogStore(database),
      ...{ sales, orders, strategies, database, clock, metrics, logFault },
    });
    const url = await app.listen({ host: settings.SECKILL_HOST, port: settings.SECKILL_PORT, backlog: 8192 });
    void sweeper.run();
    log.info({ url, durability }, 'Ready');
    return { url, stop: () => drain(app.server).then(disconnect) };
  } catch (error) {
    await disconnect();
    throw error;
  }
}
