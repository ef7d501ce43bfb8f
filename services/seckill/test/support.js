import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { Redis } from 'ioredis';
import { pino } from 'pino';
import { startRedis } from '#dist/infra/native/redis.js';
import { Database } from '#dist/services/seckill/redis/database.js';
import { connect as connectRedis } from '#dist/services/seckill/redis/topology.js';
import { Catalog } from '#dist/services/seckill/sales/catalog.js';
import { loadDefinitions, StrategySet } from '#dist/services/seckill/sales/strategy-set.js';
import { SaleStore } from '#dist/services/seckill/store/sale-store.js';
import { StockStore } from '#dist/services/seckill/store/stock-store.js';
import { startReplica } from '#dist/services/seckill/replica.js';
import { readSettings } from '#dist/services/seckill/settings.js';
import { apiOf } from '../../../test-support/api.js';

export const secrets = { operatorToken: 'operator-token-for-tests', buyerSecret: 'buyer-secret-for-tests' };
export const secretsEnv = { SECKILL_OPERATOR_TOKEN: secrets.operatorToken, SECKILL_BUYER_SECRET: secrets.buyerSecret };

/** A real Redis for the length of test `t`. A single one comes with a client of its own. */
export async function useRedis(t, mode = 'single') {
  const redis = await startRedis(mode);
  const client =
    mode === 'single' ? new Redis(redis.url, { retryStrategy: () => 50 }).on('error', () => {}) : undefined;
  t.teardown(async () => {
    client?.disconnect();
    await redis.stop();
  });
  return { ...redis, client, env: { SECKILL_REDIS_URL: redis.url, SECKILL_REDIS_MODE: mode } };
}

/** A whole replica inside this process, on a port of its own: its API, and what it has logged. */
export async function useReplica(t, env) {
  const logs = [];
  const log = pino({ base: {} }, { write: (line) => logs.push(JSON.parse(line)) });
  const replica = await startReplica(readSettings({ ...secretsEnv, SECKILL_PORT: '0', ...env }), log);
  let stopped;
  const stop = () => (stopped ??= replica.stop());
  t.teardown(stop);
  return { ...apiOf({ url: replica.url, ...secrets }), url: replica.url, logs, stop };
}

/** A sale's strategy and store without HTTP before them, and the size of each call that they make. */
export async function useStrategy(t, redis, id) {
  const topology = connectRedis({ mode: 'single', urls: [redis.url] }, pino({ level: 'silent' }));
  t.teardown(() => topology.close());
  await topology.ready(10_000);
  const database = new Database(topology);
  const batchSizes = [];
  const store = new StockStore(database, (size) => batchSizes.push(size));
  const strategies = new StrategySet(await loadDefinitions([]), { store, lockNodes: [] });
  const { sale, strategy } = await new Catalog(new SaleStore(database), strategies).load(id);
  return {
    buy: (attempt) => strategy.buy(sale, attempt),
    read: (guards) => store.read(sale, guards),
    settle: (attempts, guards) => store.settle(sale, attempts, guards),
    batchSizes,
  };
}

/** A relay to a Redis, which can drop the link just as the reply to a chosen command comes back. */
export async function useRelay(t, redisUrl) {
  const target = new URL(redisUrl);
  const sockets = new Set();
  let doomed;
  const server = createServer((client) => {
    const redis = connect(Number(target.port), target.hostname);
    let isDoomed = false;
    for (const socket of [client, redis]) {
      sockets.add(socket);
      socket.on('error', () => {}).on('close', () => [client, redis].forEach((each) => each.destroy()));
    }
    client.on('data', (data) => {
      if (doomed?.command.test(data)) isDoomed = true;
      redis.write(data);
    });
    redis.on('data', (data) => {
      if (!isDoomed || !doomed?.reply.test(data)) return client.write(data);
      doomed = undefined;
      client.destroy();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  const url = Object.assign(new URL(redisUrl), { port: server.address().port }).href;
  return { url, dropAt: (command, reply) => (doomed = { command, reply }) };
}

export const inSeconds = (seconds) => new Date(Date.now() + seconds * 1000).toISOString();
