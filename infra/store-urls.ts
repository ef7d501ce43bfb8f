/** `address` is `host:port`. */
export const redisUrl = (address: string, password: string): string =>
  `redis://:${encodeURIComponent(password)}@${address}`;

export const postgresUrl = (address: string, password: string): string =>
  `postgres://seckill:${encodeURIComponent(password)}@${address}/postgres`;
