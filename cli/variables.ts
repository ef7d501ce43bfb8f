import { NGINX_VARIABLES } from '../infra/nginx/settings.js';
import { settingsSchema } from '../services/seckill/settings.js';
import { misspeltSettings } from '../services/seckill/spelling.js';

/** Every `SECKILL_*` name that a replica, nginx, a command or compose reads. */
export const VARIABLES = [
  ...Object.keys(settingsSchema.shape),
  ...NGINX_VARIABLES,
  'SECKILL_REDIS_PASSWORD',
  'SECKILL_REPLICAS',
  'SECKILL_DATA',
  'SECKILL_URL',
  'SECKILL_SINK_SCHEMA',
  'SECKILL_SINK_METRICS_HOST',
  'SECKILL_SINK_METRICS_PORT',
  'SECKILL_DEMO',
  'SECKILL_IMAGE',
  'SECKILL_SUBNET',
];

/** Ignoring a near miss would leave a rate limit off, or send a command to another cluster. */
export function refuseMisspelt(names: string[]): void {
  const problems = misspeltSettings(names, VARIABLES);
  if (problems.length > 0) throw new Error(problems.join(' '));
}
