/** Every route through nginx, one request at a time, beside the one that does nothing. */
import type { Operator } from '../operator.js';
import { against, medians, msEach } from './contest.js';
import { placeOrders, redisUrl } from './direct.js';
import type { Rig } from './rig.js';
import type { BenchRow } from './row.js';
import { PLENTY } from './selling.js';

const CALLS = 50;
const HOLDS = 20_000;
const HUNDRED_VARIANTS = Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`v${n}`, 1000]));

type Call = Parameters<Operator['send']>;

/** `n` keeps each write from being a mere repeat. */
function routesOf(incarnation: string): Record<string, (n: number) => Call> {
  const order = (n: number): string => `/sales/holds/orders/${incarnation}-${n + 2}`;
  const get = (path: string) => (): Call => ['GET', path];
  return {
    'GET /healthz': get('/healthz'),
    'GET /readyz': get('/readyz'),
    'GET /strategies': get('/strategies'),
    'GET /openapi.json': get('/openapi.json'),
    'GET /': get('/'),
    'GET /docs': get('/docs/'),
    'POST /kill': (n) => ['POST', `/kill?id=plain&buyer=r${n}`],
    'POST /kill, 100 variants': (n) => ['POST', `/kill?id=variants&variant=v${n % 100}&buyer=r${n}`],
    'GET /stock': get('/stock?id=plain'),
    'GET /stock, 100 variants': get('/stock?id=variants'),
    'PUT /sales/:id': (n) => ['PUT', `/sales/new-${n}`, { stock: 10 }],
    'GET /sales/:id': get('/sales/plain'),
    'GET /sales, 50': get('/sales?limit=50'),
    'PATCH /sales/:id': (n) => ['PATCH', `/sales/new-${n}`, { paused: true }],
    restock: (n) => ['POST', `/sales/new-${n}/restock`, { quantity: 1 }],
    'DELETE /sales/:id': (n) => ['DELETE', `/sales/new-${n}`],
    'one order': (n) => ['GET', order(n)],
    extend: (n) => ['POST', `${order(n)}/extend`, { seconds: 3600 }],
    confirm: (n) => ['POST', `${order(n)}/confirm`, {}],
    cancel: (n) => ['POST', `${order(n)}/cancel`, {}],
    '100 orders': get('/sales/holds/orders'),
    '10,000 orders': get('/sales/holds/orders?limit=10000'),
    '100 events': get('/sales/holds/events'),
    '10,000 events': get('/sales/holds/events?limit=10000'),
    'audit of 20,000 orders': get('/sales/holds/audit'),
  };
}

export async function benchRoutes(rig: Rig): Promise<BenchRow[]> {
  const site = await rig.site();
  const { operator } = site;
  await operator.send('PUT', '/sales/plain', { stock: PLENTY });
  await operator.send('PUT', '/sales/variants', { variants: HUNDRED_VARIANTS });
  const made = await operator.send('PUT', '/sales/holds', { stock: HOLDS, holdSeconds: 1800 });
  await placeOrders(redisUrl(site), 'holds', HOLDS);
  const routes = routesOf((JSON.parse(made) as { incarnation: string }).incarnation);
  const contenders = Object.values(routes).map((callFor) => msEach(CALLS, (n) => operator.send(...callFor(n))));
  const times = await medians(contenders, rig.options.rounds);
  return Object.keys(routes)
    .map((figure, at) => against({ bench: 'routes', figure, unit: 'ms', ours: times[at]! }, '/healthz', times[0]!))
    .slice(1);
}
