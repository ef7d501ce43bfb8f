import { NGINX_VARIABLES } from './nginx/settings.js';

const DRIVER_VARIABLES = [...NGINX_VARIABLES, 'SECKILL_REDIS_PASSWORD'];

/** Of the variables that a cluster was given, those that are for its replicas, which refuse names they do not know. */
export const forReplicas = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(env).filter(([name, value]) => value && !DRIVER_VARIABLES.includes(name)));

/** What the sink logs once its tables exist. */
export const SINK_READY = '"msg":"sink ready"';

/** This process's environment without its settings, which are meant for some other cluster. */
export const inheritedEnv = (): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(SECKILL|COMPOSE)_/.test(name)));
