/** The schemas of single values. A `description` completes "<field> must be ...", in an error and in the OpenAPI page. */
import { z } from 'zod';
import { limits } from '../limits.js';

const NAME = '^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$';
/** No control character, which the store uses to separate fields, and nothing that is not text. */
const printable = (max: number): string => `^[^\\p{Cc}\\p{Cs}\\uFFFD]{1,${max}}$`;

export const name = {
  type: 'string',
  pattern: NAME,
  description: '1 to 64 ASCII letters, digits, dots, hyphens or underscores, starting with a letter or a digit',
} as const;

export const buyer = {
  type: 'string',
  pattern: printable(limits.buyerCharacters),
  description: `1 to ${limits.buyerCharacters} printable characters`,
} as const;

const buyerPattern = new RegExp(buyer.pattern, 'u');
export function isBuyer(value: unknown): value is string {
  return typeof value === 'string' && buyerPattern.test(value);
}

export const reference = {
  type: 'string',
  pattern: printable(255),
  description: '1 to 255 printable characters',
} as const;

export const flag = { type: 'boolean', description: 'true or false' } as const;

export function integer(minimum: number, maximum: number) {
  return { type: 'integer', minimum, maximum, description: `a whole number from ${minimum} to ${maximum}` } as const;
}

/** A query holds only text. Coercion would let `1e3`, `0x10` and ` 1` through. `maximum` is a power of ten. */
export function digits(maximum: number) {
  const pattern = `^([1-9][0-9]{0,${String(maximum).length - 2}}|${maximum})$`;
  return { type: 'string', pattern, description: `a whole number from 1 to ${maximum}` } as const;
}

export const time = {
  type: ['string', 'null'],
  format: 'instant',
  description:
    'an ISO 8601 time with its offset, before the year 5000, such as 2027-03-01T10:00:00Z or 2027-03-01T11:00+01:00',
} as const;

const isoTime = z.iso.datetime({ offset: true });

/** Milliseconds since the epoch, or NaN. The years are those whose milliseconds Lua's JSON keeps whole. */
export function parseTime(text: string): number {
  const standard = text
    .trim()
    .toUpperCase()
    .replace(/^(\d{4}-\d\d-\d\d) /, '$1T')
    .replace(
      /(T[\d:.]+) ?([+-]\d\d):?(\d\d)?$/,
      (_, clock: string, hours: string, minutes = '00') => `${clock}${hours}:${minutes}`,
    )
    .replace(/(T\d\d:\d\d)(?=[Z+-])/, '$1:00');
  return /^[1-4]/.test(standard) && isoTime.safeParse(standard).success ? Date.parse(standard) : NaN;
}

export const keyHeader = {
  type: 'object',
  properties: {
    'idempotency-key': {
      type: 'string',
      pattern: `^[!-~]{1,${limits.keyCharacters}}$`,
      description: `1 to ${limits.keyCharacters} visible ASCII characters`,
    },
  },
} as const;

/** An object with these fields and no others. */
export function fields<const Properties extends object, const Required extends (keyof Properties)[] = []>(
  properties: Properties,
  ...required: Required
) {
  return { type: 'object', properties, required, additionalProperties: false, description: 'a JSON object' } as const;
}

export const saleParams = fields({ id: name }, 'id');

export const paging = {
  cursor: { type: 'string', maxLength: 64, description: 'the cursor of the previous page' },
  limit: digits(limits.pageSize),
} as const;

export function pageSize(limit: string | undefined): number {
  return limit === undefined ? 100 : Number(limit);
}
