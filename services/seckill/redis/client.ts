import { isIP } from 'node:net';
import { Redis, type RedisOptions } from 'ioredis';
import type { Logger } from 'pino';

/** A silent Redis is given up on after this long, so that waiting requests have their 503 within 2 s. */
const SILENCE_MS = 1800;
const RECONNECT_MS = 100;

const failedToSelect = (error: Error): boolean => (error as { command?: { name: string } }).command?.name === 'select';

/** A client that sends a command at most once, and at once or never. By default ioredis queues and resends. */
export function createClient(url: string, log: Logger, overrides: RedisOptions = {}): Redis {
  const { protocol, hostname, port, username, password, pathname } = new URL(url);
  const host = overrides.host ?? unbracket(hostname);
  // A managed Redis may pick its server by the name in the handshake. Under Sentinel, `host` is not that server.
  const servername = isIP(host) || overrides.sentinels ? undefined : host;
  const client = new Redis({
    host,
    port: Number(port || 6379),
    username: decodeURIComponent(username) || undefined,
    password: decodeURIComponent(password) || undefined,
    db: Number(pathname.slice(1)),
    tls: protocol === 'rediss:' ? { servername } : undefined,
    enableOfflineQueue: false,
    autoResendUnfulfilledCommands: false,
    // Rejects the commands in flight as soon as their connection closes.
    maxRetriesPerRequest: 0,
    socketTimeout: SILENCE_MS,
    connectTimeout: SILENCE_MS,
    disconnectTimeout: RECONNECT_MS,
    retryStrategy: () => RECONNECT_MS,
    maxLoadingRetryTime: RECONNECT_MS,
    // RESP3 would let ioredis move to another socket unannounced, between a script and its WAIT.
    protocol: 2,
    ...overrides,
    replyMapping: 'legacy',
  });

  // An outage is logged once, not at every try to reconnect.
  let lastProblem: string | undefined;
  client.on('error', (error: Error) => {
    const { message } = error;
    // ioredis would go on in database 0, which may be somebody else's.
    if (failedToSelect(error)) client.disconnect(true);
    if (message !== lastProblem) log.warn({ redis: describe(client), problem: message }, 'Redis connection failed');
    lastProblem = message;
  });
  client.on('ready', () => {
    if (lastProblem) log.info({ redis: describe(client) }, 'Redis connection restored');
    lastProblem = undefined;
  });
  return client;
}

export function unbracket(hostname: string): string {
  return hostname.replace(/^\[(.*)\]$/, '$1');
}

function describe({ options }: Redis): string {
  return options.name ?? `${options.host}:${options.port}`;
}

/** Resolves once `client` can take commands. A refused user or database fails at once; anything else is retried until `waitMs`. */
export function untilReady(client: Redis, waitMs: number): Promise<void> {
  if (client.status === 'ready') return Promise.resolve();
  return new Promise((resolve, reject) => {
    let problem = 'no answer';
    const finish = (error?: Error): void => {
      clearTimeout(timer);
      client.off('ready', finish).off('error', onError);
      if (error) reject(error);
      else resolve();
    };
    const giveUp = (): void => finish(new Error(`cannot use Redis at ${describe(client)}: ${problem}`));
    const onError = (error: Error): void => {
      problem = error.message;
      if (/WRONGPASS|NOAUTH/.test(problem) || (failedToSelect(error) && /^(ERR|NOPERM) /.test(problem))) giveUp();
    };
    const timer = setTimeout(giveUp, waitMs).unref();
    client.on('ready', finish).on('error', onError);
  });
}
