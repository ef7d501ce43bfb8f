/** A sale as the operator writes it, and as the store takes it. */
import type { FromSchema } from 'json-schema-to-ts';
import { ApiError } from '../errors.js';
import { limits } from '../limits.js';
import { defaultLab } from '../sales/catalog.js';
import type { StrategySet } from '../sales/strategy-set.js';
import type { SaleChanges } from '../store/records.js';
import type { NewSale } from '../store/sale-store.js';
import { defaultStrategy } from '../strategies/index.js';
import { fields, flag, integer, name, parseTime, time } from './fields.js';

const stock = integer(0, limits.stock);
const limitPerBuyer = {
  ...integer(1, limits.stock),
  type: ['integer', 'null'],
  description: `a whole number from 1 to ${limits.stock}, or null for no limit`,
} as const;

export const saleBody = fields({
  stock,
  variants: {
    type: 'object',
    minProperties: 1,
    maxProperties: limits.variants,
    propertyNames: name,
    additionalProperties: stock,
    description: `an object that gives the stock of 1 to ${limits.variants} variants, such as {"S": 10, "M": 20}`,
  },
  strategy: { type: 'string', maxLength: 64, description: 'a name from GET /strategies' },
  open: flag,
  limitPerBuyer,
  startsAt: time,
  endsAt: time,
  holdSeconds: integer(1, limits.holdSeconds),
  lab: fields({
    workMs: integer(0, limits.deadlineMs),
    leaseMs: integer(10, 60_000),
    retryMs: integer(1, limits.lockWaitMs),
    segments: integer(1, 256),
  }),
});

export const changesBody = fields({ limitPerBuyer, startsAt: time, endsAt: time, paused: flag });

const invalid = (message: string): ApiError => new ApiError('invalid_request', message);
const toMs = <Absent extends null | undefined>(text: string | Absent): number | Absent =>
  typeof text === 'string' ? parseTime(text) : text;

export function toNewSale(body: FromSchema<typeof saleBody>, strategies: StrategySet): NewSale {
  const { stock, variants, open = false, limitPerBuyer = open ? null : 1, holdSeconds } = body;
  const strategy = strategies.find(body.strategy ?? defaultStrategy.name, 'invalid_request');
  const lab = body.lab && { ...defaultLab, ...body.lab };
  const startsAt = toMs(body.startsAt) ?? undefined;
  const endsAt = toMs(body.endsAt) ?? undefined;
  if ((stock === undefined) === (variants === undefined)) throw invalid('Give either stock or variants.');
  if (variants && strategy.segmented) throw invalid(`variants cannot be used with the strategy ${strategy.name}.`);
  if ((startsAt ?? -Infinity) >= (endsAt ?? Infinity)) throw invalid('endsAt must be after startsAt.');
  return {
    stocks: variants ? Object.entries(variants) : [['', stock!]],
    strategy: strategy.name,
    edgeCached: strategy.edgeCached ?? false,
    segmentCount: strategy.segmented ? (lab ?? defaultLab).segments : undefined,
    limitPerBuyer: limitPerBuyer ?? undefined,
    open,
    startsAt,
    endsAt,
    holdSeconds,
    lab,
  };
}

export function toChanges(body: FromSchema<typeof changesBody>): SaleChanges {
  if (Object.keys(body).length === 0) throw invalid('Give at least one of limitPerBuyer, startsAt, endsAt and paused.');
  return { ...body, startsAt: toMs(body.startsAt), endsAt: toMs(body.endsAt) };
}
