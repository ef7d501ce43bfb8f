/** The schemas of replies. They describe the API at /docs, and a test holds real replies to them. */
import { codes } from '../errors.js';
import { conditions, needs } from '../strategy.js';
import { fields } from './fields.js';

const text = { type: 'string' };
const count = { type: 'integer' };
const flag = { type: 'boolean' };
const time = { type: 'string', format: 'date-time' };
const orNull = <Schema extends { type: string }>(schema: Schema) => ({ ...schema, type: [schema.type, 'null'] });
const listOf = (items: object) => ({ type: 'array', items });
const oneOf = (...names: readonly string[]) => ({ type: 'string', enum: names });

/** An object that always has the `always` fields, and may have the others. */
function shape(description: string, always: Record<string, object>, sometimes: Record<string, object> = {}) {
  return { ...fields({ ...always, ...sometimes }), required: Object.keys(always), description };
}

const status = oneOf('held', 'confirmed', 'cancelled', 'expired');
const counters = { stock: count, sold: count, total: count };
const variants = { type: 'object', additionalProperties: shape("A variant's counters", counters) };
const state = oneOf('not_started', 'on_sale', 'paused', 'sold_out', 'ended');
const stockFields = { id: text, ...counters, held: count, state, strategy: text };
const stockExtras = { startsAt: time, endsAt: time, variants };
const orderExtras = { expiresAt: time, variant: text, reference: text };
const tally = shape('Counters', { ...counters, held: count });

export const error = shape(
  'A refusal or a failure',
  { code: oneOf(...Object.keys(codes)), message: text },
  { orderId: text },
);

export const purchase = shape(
  'The order, with the counters of the sale just after it',
  { orderId: text, saleId: text, quantity: count, status, stock: count, sold: count },
  { expiresAt: time, variant: text },
);

export const stock = shape("The sale's counters, never stale", stockFields, stockExtras);

export const sale = shape(
  'The sale',
  {
    ...stockFields,
    open: flag,
    limitPerBuyer: orNull(count),
    paused: flag,
    createdAt: time,
    incarnation: text,
    lastEventId: text,
  },
  {
    ...stockExtras,
    holdSeconds: count,
    lab: shape('Lab settings', { workMs: count, leaseMs: count, retryMs: count, segments: count }),
  },
);

export const sales = shape('A page of sales, by id', { sales: listOf(sale), cursor: orNull(text) });

export const order = shape(
  'The order',
  { orderId: text, buyer: orNull(text), quantity: count, status, createdAt: time },
  orderExtras,
);

export const orders = shape('A page of orders, oldest first', { orders: listOf(order), cursor: orNull(text) });

const event = shape(
  'One change',
  {
    id: text,
    type: oneOf('created', 'changed', 'restocked', 'ordered', 'confirmed', 'extended', 'cancelled', 'expired'),
    at: time,
  },
  {
    ...{ orderId: text, buyer: orNull(text), quantity: count, status, ...orderExtras, restock: flag, variants },
    ...{ paused: flag, limitPerBuyer: orNull(count), startsAt: orNull(time), endsAt: orNull(time) },
  },
);

export const events = shape('A page of events, in order', { events: listOf(event), cursor: text, behind: count });

export const audit = shape('The counters, recomputed from the orders', {
  ok: flag,
  problems: listOf(text),
  orders: count,
  recorded: tally,
  recomputed: tally,
});

export const strategies = shape('The registry', {
  strategies: listOf(
    shape('A strategy', {
      name: text,
      summary: text,
      needs: listOf(oneOf(...needs)),
      safeUnder: listOf(oneOf(...conditions)),
      available: flag,
      default: flag,
    }),
  ),
});

export const health = shape('The process is alive', { ok: flag });

export const readiness = shape(
  'Whether this replica can sell',
  { ok: flag, replica: text },
  {
    code: oneOf('unavailable'),
    message: text,
    durability: shape('What Redis does with a write', {
      appendonly: text,
      appendfsync: text,
      maxmemoryPolicy: text,
      waitsForReplicas: flag,
    }),
    clockSkewMs: shape("How far each clock is ahead of Redis's", { replica: count }, { nginx: count }),
  },
);

type Who = 'anyone' | 'operator' | 'buyer';

/** The part of a route's schema that is there for readers. */
export function describe(summary: string, callers: Who[], response: Record<number, object>) {
  const security = callers.map((who): Record<string, string[]> => (who === 'anyone' ? {} : { [who]: [] }));
  // Typed loosely, since replies are written as they are, and not filtered through their schema.
  return { summary, security, response: { ...response, default: error } as unknown };
}
