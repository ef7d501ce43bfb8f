/**
 * Loaded before the CLI in a compose container. Completes the `SECKILL_*` settings with what a compose file cannot
 * know: the generated secrets, the URLs that hold them, and which replica this is.
 */
import { lookup, resolvePtr, Resolver } from 'node:dns/promises';
import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { loadSecrets, secretsPath } from '../secrets.js';
import { postgresUrl, redisUrl } from '../store-urls.js';
import { PORTS, runOnce, VOLUMES } from './layout.js';

const { env } = process;
// The engine answers for its containers at once, and passes any other name to the world outside.
const engineDns = new Resolver({ timeout: 250, tries: 1 });

/** A compose file can read COMPOSE_PROFILES. A `--profile` flag shows only in the service being there. */
async function isRunning(profile: string): Promise<boolean> {
  if (env.PROFILES === undefined) return false;
  if (env.PROFILES.split(',').some((name) => [profile, '*'].includes(name.trim()))) return true;
  return (await engineDns.resolve4(profile).catch(() => [])).length > 0;
}

/** Replicas share one definition. Only the container's name, such as `shop-replica-2`, holds a number. */
async function replicaName(): Promise<string> {
  const { address } = await lookup(hostname(), 4);
  // `reverse` would answer from /etc/hosts, with the host name.
  const [name = ''] = await resolvePtr(`${address.split('.').reverse().join('.')}.in-addr.arpa`).catch(() => []);
  return /[_-]replica[_-]\d+(?=\.|$)/.exec(name)?.[0].slice(1).replace('_', '-') ?? hostname();
}

await runOnce(async () => {
  // `--help` and `probe` work before the first `up`.
  if (!existsSync(secretsPath(VOLUMES.secrets))) return;
  const secrets = loadSecrets(VOLUMES.secrets, env);
  env.SECKILL_OPERATOR_TOKEN = secrets.operatorToken;
  env.SECKILL_BUYER_SECRET = secrets.buyerSecret;

  const [hasZooKeeper, hasPostgres] = await Promise.all([isRunning('zookeeper'), isRunning('postgres')]);
  if (hasZooKeeper) env.SECKILL_ZOOKEEPER_URL ||= `zookeeper:${PORTS.zookeeper}`;
  if (hasPostgres) env.SECKILL_POSTGRES_URL ||= postgresUrl(`postgres:${PORTS.postgres}`, secrets.postgresPassword);

  if (!env.REDIS_ADDRESSES || !env.LOCK_ADDRESSES) return;
  const urlsOf = (addresses: string): string =>
    addresses
      .split(' ')
      .map((address) => redisUrl(address, secrets.redisPassword))
      .join(',');
  env.SECKILL_REDIS_URL ||= urlsOf(env.REDIS_ADDRESSES);
  env.SECKILL_LOCK_URLS ||= urlsOf(env.LOCK_ADDRESSES);
  env.SECKILL_NAME ||= await replicaName();
});
