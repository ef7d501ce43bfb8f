import { hostname } from 'node:os';
import { z } from 'zod';
import { didYouMean, misspeltSettings } from './spelling.js';

const MIN_SECRET_LENGTH = 16;

const text = z.string({ error: 'must be set' });
const secret = text
  .min(MIN_SECRET_LENGTH, `must have at least ${MIN_SECRET_LENGTH} characters`)
  .regex(/^\S+$/, 'must have no spaces');
const list = text.transform((value) =>
  value
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean),
);
// A URL may hold a password, so no message repeats one.
const url = (protocol: RegExp, example: string) => z.url({ protocol, error: `must be a URL such as ${example}` });
const redisUrls = list.pipe(
  z
    .array(
      url(/^rediss?$/, 'redis://:password@127.0.0.1:6379')
        .refine(isDecodable, 'must write a % in a password as %25')
        .refine(hasDatabaseNumber, 'may end only in the number of a database, such as /0'),
    )
    .min(1, 'must be set'),
);
const oneOf = <const Names extends [string, ...string[]]>(...names: Names) =>
  text
    .toLowerCase()
    .pipe(
      z.enum(names, { error: ({ input }) => `must be one of ${names.join(', ')}.${didYouMean(String(input), names)}` }),
    );
const PORT = 'must be a port from 0 to 65535';

function hasDatabaseNumber(url: string): boolean {
  return /^\/?\d*$/.test(URL.parse(url)?.pathname ?? '');
}

function isDecodable(url: string): boolean {
  try {
    decodeURIComponent(url);
    return true;
  } catch {
    return false;
  }
}

export const settingsSchema = z.object({
  SECKILL_HOST: text.default('127.0.0.1'),
  SECKILL_PORT: text.regex(/^\d+$/, PORT).transform(Number).pipe(z.number().max(65_535, PORT)).default(3000),
  SECKILL_NAME: text.default(hostname),
  SECKILL_LOG_LEVEL: oneOf('debug', 'info', 'warn', 'error', 'silent').default('info'),
  // It travels in a header, whose other characters each client encodes in its own way.
  SECKILL_OPERATOR_TOKEN: secret.regex(/^[ -~]*$/, 'must have only ASCII characters'),
  SECKILL_BUYER_SECRET: secret.optional(),
  SECKILL_JWKS_URL: url(/^https?$/, 'https://shop.example/.well-known/jwks.json').optional(),
  SECKILL_JWT_ISSUER: text.optional(),
  SECKILL_JWT_AUDIENCE: text.optional(),
  SECKILL_REDIS_URL: redisUrls,
  SECKILL_REDIS_MODE: oneOf('single', 'sentinel', 'cluster').default('single'),
  SECKILL_REDIS_SENTINEL_NAME: text.default('seckill'),
  SECKILL_REDIS_WAIT: z.stringbool({ error: 'must be true or false' }).optional(),
  SECKILL_LOCK_URLS: redisUrls.default([]),
  SECKILL_ZOOKEEPER_URL: text.regex(/^[^\s/]+:\d+(\/\S+)?$/, 'must be an address such as 127.0.0.1:2181').optional(),
  SECKILL_POSTGRES_URL: url(/^postgres(ql)?$/, 'postgres://user:password@127.0.0.1/shop').optional(),
  SECKILL_STRATEGY_FILES: list.default([]),
});

export type Settings = z.infer<typeof settingsSchema>;

/** Throws one line that names every setting at fault. */
export function readSettings(env: NodeJS.ProcessEnv): Settings {
  const given = Object.fromEntries(
    Object.entries(env)
      .filter(([name]) => name.startsWith('SECKILL_'))
      .map(([name, value]) => [name, value?.trim() || undefined]),
  );
  const parsed = settingsSchema.safeParse(given);
  const problems = [
    ...misspeltSettings(Object.keys(given), Object.keys(settingsSchema.shape)),
    ...(parsed.error?.issues.map(({ path, message }) => `${String(path[0])} ${message}`) ?? []),
    ...missingTogether(given),
  ];
  if (!parsed.success || problems.length > 0) {
    throw new Error([...new Set(problems)].join('; ').replace(/([.?]);/g, '$1'));
  }
  if (parsed.data.SECKILL_REDIS_MODE === 'single' && parsed.data.SECKILL_REDIS_URL.length > 1) {
    throw new Error('SECKILL_REDIS_URL lists several servers, so SECKILL_REDIS_MODE must be sentinel or cluster');
  }
  return parsed.data;
}

function missingTogether(given: Record<string, string | undefined>): string[] {
  if (!given.SECKILL_JWKS_URL)
    return given.SECKILL_BUYER_SECRET ? [] : ['SECKILL_BUYER_SECRET or SECKILL_JWKS_URL must be set'];
  // A provider signs tokens for many applications with the same keys.
  return ['SECKILL_JWT_ISSUER', 'SECKILL_JWT_AUDIENCE']
    .filter((name) => !given[name])
    .map((name) => `${name} must be set along with SECKILL_JWKS_URL`);
}
