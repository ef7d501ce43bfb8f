import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';

const keptSecrets = z.object({
  operatorToken: z.string(),
  buyerSecret: z.string(),
  redisPassword: z.string(),
  postgresPassword: z.string(),
});

export type Secrets = z.infer<typeof keptSecrets>;

export const newSecret = (): string => randomBytes(24).toString('hex');

function readOrCreate(path: string): Secrets {
  if (!existsSync(path)) {
    const fresh = Object.fromEntries(Object.keys(keptSecrets.shape).map((name) => [name, newSecret()]));
    writeFileAtomic.sync(path, `${JSON.stringify(fresh, null, 2)}\n`, { mode: 0o600 });
  }
  const text = readFileSync(path, 'utf8');
  try {
    return keptSecrets.parse(JSON.parse(text));
  } catch {
    // The parser's own message would quote the file.
    throw new Error(`${path} is damaged: restore it, or delete it to have new secrets made`);
  }
}

export const secretsPath = (folder: string): string => join(folder, 'secrets.json');

/** The secrets kept in `folder`, made on first use. One that `env` sets takes its place, and is not written there. */
export const loadSecrets = (folder: string, env: NodeJS.ProcessEnv): Secrets =>
  preferGiven(readOrCreate(secretsPath(folder)), env);

export function preferGiven(kept: Secrets, env: NodeJS.ProcessEnv): Secrets {
  const given = (name: string): string | undefined => {
    const value = env[name]?.trim() || undefined;
    if (value && !/^\S{16,}$/.test(value)) throw new Error(`${name} must have at least 16 characters, and no spaces`);
    return value;
  };
  const redisPassword = given('SECKILL_REDIS_PASSWORD');
  // It is written between quotes in Redis's configuration.
  if (redisPassword && /[^!-~]|["\\]/.test(redisPassword)) {
    throw new Error('SECKILL_REDIS_PASSWORD may hold only visible ASCII characters, and neither " nor \\');
  }
  return {
    operatorToken: given('SECKILL_OPERATOR_TOKEN') ?? kept.operatorToken,
    buyerSecret: given('SECKILL_BUYER_SECRET') ?? kept.buyerSecret,
    redisPassword: redisPassword ?? kept.redisPassword,
    postgresPassword: kept.postgresPassword,
  };
}
