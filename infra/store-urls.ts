/** `address` is `host:port`. */
export const redisUrl = (address: string, password: string): string =>
  `redis://:${encodeURIComponent(password)}@${address}`;

/** The cluster's own PostgreSQL has no TLS. Unless the URL says so, pg obeys a PGSSLMODE meant for another server. */
export const postgresUrl = (address: string, password: string): string =>
  `postgres://seckill:${encodeURIComponent(password)}@${address}/postgres?sslmode=disable`;
