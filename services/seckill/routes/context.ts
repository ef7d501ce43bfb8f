import type { JsonSchemaToTsProvider } from '@fastify/type-provider-json-schema-to-ts';
import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from 'fastify';
import type { Callers } from '../auth/callers.js';
import type { Metrics } from '../metrics.js';
import type { RedisClock } from '../redis/clock.js';
import type { Database } from '../redis/database.js';
import type { Checkout } from '../sales/checkout.js';
import type { StrategySet } from '../sales/strategy-set.js';
import type { LogStore } from '../store/log-store.js';
import type { OrderStore } from '../store/order-store.js';
import type { SaleStore } from '../store/sale-store.js';

/** Fastify, with each handler's input typed by its route's schema. */
export type App = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  JsonSchemaToTsProvider
>;

/** What routes call. */
export interface Services {
  replicaName: string;
  callers: Callers;
  checkout: Checkout;
  sales: SaleStore;
  orders: OrderStore;
  log: LogStore;
  strategies: StrategySet;
  database: Database;
  clock: RedisClock;
  metrics: Metrics;
  logFault: (error: unknown) => void;
}
