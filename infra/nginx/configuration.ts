/** nginx/nginx.conf is the same everywhere. What depends on a cluster is in three files that it includes. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { NginxSettings } from './settings.js';

export interface Site extends NginxSettings {
  /** `host:port`. */
  listen: string;
  /** Linux spreads connections over the workers' own sockets. Other systems give them all to one. */
  reusePort: boolean;
  /** `host:port` of each. */
  replicas: string[];
}

/** The lines that one setting adds to the `http` block, and to the public `server`. */
interface Lines {
  http: string[];
  server: string[];
}

function rateLimitLines({ rateLimit }: Site): Lines {
  if (!rateLimit) return { http: [], server: [] };
  return {
    // An empty key is not counted. The sink and a shop's webhooks come from one address, and must not be held up.
    http: [
      'map $request_method$uri $limited_address { default ""; GET/kill $binary_remote_addr; POST/kill $binary_remote_addr; }',
      `limit_req_zone $limited_address zone=addresses:32m rate=${rateLimit.count}r/${rateLimit.per};`,
    ],
    // nginx lets one request through beside the burst.
    server: [`limit_req zone=addresses${rateLimit.count > 1 ? ` burst=${rateLimit.count - 1} nodelay` : ''};`],
  };
}

function realAddressLines({ trustedProxies }: Site): Lines {
  const trusted = trustedProxies.map((proxy) => `set_real_ip_from ${proxy};`);
  // Recursive: the client is the last address that no trusted proxy has. Those before it are the client's own claims.
  const server = trusted.length > 0 ? [...trusted, 'real_ip_header X-Forwarded-For;', 'real_ip_recursive on;'] : [];
  return { http: [], server };
}

function corsLines({ corsOrigins }: Site): Lines {
  if (corsOrigins.length === 0) return { http: [], server: [] };
  // Patterns, because a long name does not fit into the hash table of a map.
  const allowed = corsOrigins.includes('*')
    ? '~. *;'
    : corsOrigins.map((origin) => `"~^${origin.replace(/[.[\]]/g, '\\$&')}$" $http_origin;`).join(' ');
  // Added as a reply leaves, so also to one from the cache or from nginx itself. An empty value adds no header.
  const headerIf = (source: string, pattern: string, header: string, value: string): string[] => {
    const variable = `$cors_${header.toLowerCase().replace('-', '_')}`;
    return [
      `map ${source} ${variable} { ${pattern} "${value}"; }`,
      `add_header Access-Control-${header} ${variable} always;`,
    ];
  };
  const http = [
    `map $http_origin $cors_origin { ${allowed} }`,
    'add_header Access-Control-Allow-Origin $cors_origin always;',
    'add_header Vary Origin always;',
    ...headerIf('$cors_origin', '~.', 'Expose-Headers', 'Retry-After, X-Cache'),
    ...headerIf('$request_method', 'OPTIONS', 'Allow-Methods', 'GET, POST, PUT, PATCH, DELETE'),
    ...headerIf('$request_method', 'OPTIONS', 'Allow-Headers', 'Authorization, Content-Type, Idempotency-Key'),
    ...headerIf('$request_method', 'OPTIONS', 'Max-Age', '7200'),
  ];
  return { http, server: [] };
}

/** Writes everything that `nginx -p folder/ -c nginx.conf` reads. */
export function writeNginxConfiguration(folder: string, site: Site): void {
  const parts = [rateLimitLines(site), realAddressLines(site), corsLines(site)];
  const files = {
    'nginx.conf': [readFileSync(new URL('../../nginx/nginx.conf', import.meta.url), 'utf8').trimEnd()],
    'replicas.conf': site.replicas.map((address) => `server ${address} max_fails=0;`),
    'options.conf': parts.flatMap(({ http }) => http),
    'site.conf': [
      `listen ${site.listen} backlog=8192${site.reusePort ? ' reuseport' : ''};`,
      ...parts.flatMap(({ server }) => server),
    ],
  };
  for (const [name, lines] of Object.entries(files)) {
    writeFileAtomic.sync(join(folder, name), lines.map((line) => `${line}\n`).join(''), { mode: 0o644, fsync: false });
  }
}
