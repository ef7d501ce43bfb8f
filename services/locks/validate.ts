import { inspect } from 'node:util';

/** The longest delay that `setTimeout` keeps; it turns a longer one into 1 ms. */
const MAX_MS = 2 ** 31 - 1;
const MIN_LEASE_MS = 10;

type Rule = readonly [expected: string, test: (value: unknown) => boolean];

const within = (value: unknown, min: number, max: number) => typeof value === 'number' && value >= min && value <= max;

export const wholeNumber = (min: number, max = Number.MAX_SAFE_INTEGER): Rule => [
  `a whole number from ${min} to ${max}`,
  (value) => Number.isInteger(value) && within(value, min, max),
];
export const leaseLength = wholeNumber(MIN_LEASE_MS, MAX_MS);
/** Empty braces would make a Cluster ignore the name's own, and scatter its keys. */
export const keyPrefix: Rule = ['a string without "{}"', (value) => typeof value === 'string' && !value.includes('{}')];
export const someText: Rule = ['a string that is not empty', (value) => typeof value === 'string' && value !== ''];
export const callback: Rule = ['a function', (value) => typeof value === 'function'];

export const waitRules: Record<string, Rule> = {
  waitMs: [`a number from 0 to ${MAX_MS}, or Infinity`, (value) => value === Infinity || within(value, 0, MAX_MS)],
  signal: ['an AbortSignal', (value) => value instanceof AbortSignal],
};
export const acquireRules: Record<string, Rule> = { ...waitRules, leaseMs: leaseLength, owner: someText };

export function check(name: string, value: unknown, [expected, test]: Rule): void {
  if (!test(value)) throw new TypeError(`${name} must be ${expected}, not ${inspect(value, { depth: -1 })}`);
}

const anObject: Rule = ['an object', (value) => typeof value === 'object' && value !== null];

/** Refuses unknown options too: a misspelt `waitMs` would otherwise wait for ever. */
export function checkOptions(options: object, rules: Record<string, Rule>): void {
  check('options', options, anObject);
  for (const name in options) {
    const value = (options as Record<string, unknown>)[name];
    if (value === undefined) continue;
    const rule = Object.hasOwn(rules, name) && rules[name];
    if (!rule) throw new TypeError(`unknown option ${name}: the options are ${Object.keys(rules).join(', ')}`);
    check(name, value, rule);
  }
}
