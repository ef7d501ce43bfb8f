import { type Command, InvalidArgumentError } from 'commander';
import { wholeNumber } from '../lab-options.js';

/** The API checks each setting's own range, and names it. */
export const whole = wholeNumber(0, 1e9);

export function signed(text: string): number {
  const magnitude = whole(text.replace(/^[+-]/, ''));
  return text.startsWith('-') ? -magnitude : magnitude;
}

export function addVariants(text: string, variants: Record<string, number> = {}): Record<string, number> {
  return text.split(/,(?=[^,]*=)/).reduce((known, pair) => {
    const [, name, stock] = /^\s*([^=\s]+)\s*=(.*)$/.exec(pair) ?? [];
    if (name === undefined || stock === undefined) throw new InvalidArgumentError('Give NAME=STOCK, like M=200.');
    if (Object.hasOwn(known, name)) throw new InvalidArgumentError(`${name} is given twice.`);
    return { ...known, [name]: whole(stock) };
  }, variants);
}

export interface RuleFlags {
  limitPerBuyer?: number | 'none';
  startsAt?: string;
  endsAt?: string;
}

/** The settings that can be both given at creation and changed later. */
export const withRules = (command: Command): Command =>
  command
    .option('--limit-per-buyer <units>', 'the most that one buyer may have, or "none"', (text) =>
      text === 'none' ? text : whole(text),
    )
    .option('--starts-at <time>', 'ISO 8601 with an offset, like 2030-05-01T10:00:00+02:00, or "none"')
    .option('--ends-at <time>', 'likewise');

export function rulesOf({ limitPerBuyer, startsAt, endsAt }: RuleFlags): object {
  const given = Object.entries({ limitPerBuyer, startsAt, endsAt }).filter(([, value]) => value !== undefined);
  return Object.fromEntries(given.map(([name, value]) => [name, value === 'none' ? null : value]));
}
