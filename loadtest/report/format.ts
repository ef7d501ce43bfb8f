import type { Settings } from '../results.js';

const whole = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
const threeDigits = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });

export const count = (value: number): string => whole.format(value);

/** Three significant digits, but every digit before the point. */
export const figure = (value: number): string => (Math.abs(value) >= 100 ? whole : threeDigits).format(value);

export const duration = (ms: number): string => (ms >= 999.5 ? `${figure(ms / 1000)} s` : `${figure(ms)} ms`);

export const plural = (value: number, noun: string): string => `${count(value)} ${noun}${value === 1 ? '' : 's'}`;

export const listSettings = (settings: Settings): string =>
  Object.entries(settings)
    .map(([name, value]) => `${name} ${String(value)}`)
    .join(', ');

const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });

/** For an axis: 0.5, 20, 1.5K. */
export const shortNumber = (value: number): string => compact.format(value);
