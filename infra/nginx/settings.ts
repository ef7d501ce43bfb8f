import { z } from 'zod';

export interface NginxSettings {
  /** Purchases that one address may try in a second or a minute. */
  rateLimit?: { count: number; per: 's' | 'm' };
  /** Addresses or networks of the load balancers whose `X-Forwarded-For` is believed. */
  trustedProxies: string[];
  /** As browsers send them, or `*`. */
  corsOrigins: string[];
}

export const NGINX_VARIABLES = ['SECKILL_RATE_LIMIT', 'SECKILL_TRUSTED_PROXIES', 'SECKILL_CORS_ORIGINS'];

const network = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()]);
const listOf = (text = ''): string[] => text.split(/[\s,]+/).filter(Boolean);

function refuse(name: string, value: string, expected: string): never {
  throw new Error(`${name} has ${JSON.stringify(value)}, which is not ${expected}`);
}

function parseRate(text: string): NginxSettings['rateLimit'] {
  const [, count, unit = 's'] = /^([1-9]\d{0,5})(?: *r? *\/ *(s|sec|second|m|min|minute))?$/i.exec(text) ?? [];
  if (!count) refuse('SECKILL_RATE_LIMIT', text, 'a rate such as 20/s or 600/m');
  return { count: Number(count), per: unit.toLowerCase().startsWith('s') ? 's' : 'm' };
}

function parseProxy(text: string): string {
  if (!network.safeParse(text).success) {
    refuse('SECKILL_TRUSTED_PROXIES', text, 'an IP address, or a network such as 10.0.0.0/8');
  }
  return text;
}

function parseOrigin(text: string): string {
  if (text === '*') return text;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || url.href !== `${url.origin}/` || !/^https?:\/\/[\w.:[\]-]+$/.test(url.origin)) {
    refuse('SECKILL_CORS_ORIGINS', text, '* or an origin such as https://shop.example');
  }
  return url.origin;
}

/** What comes back is safe to write into nginx's configuration. */
export function readNginxSettings(env: NodeJS.ProcessEnv): NginxSettings {
  const rate = env.SECKILL_RATE_LIMIT?.trim();
  return {
    rateLimit: rate ? parseRate(rate) : undefined,
    trustedProxies: listOf(env.SECKILL_TRUSTED_PROXIES).map(parseProxy),
    corsOrigins: listOf(env.SECKILL_CORS_ORIGINS).map(parseOrigin),
  };
}
