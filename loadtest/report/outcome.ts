import { type Check, checks, type Result } from '../results.js';
import { count } from './format.js';

const kinds = ['held', 'finding', 'broken', 'unjudged'] as const;
export type Kind = (typeof kinds)[number];

/** Each kind has a mark of its own, so that none depends on colour. */
export const marks: Record<Kind, string> = { held: '✓', finding: '✗', broken: '‼', unjudged: '?' };

const meanings: Record<Kind, string> = {
  held: 'nothing was oversold, left unsold, duplicated or lost',
  finding: 'failed where it promises nothing',
  broken: 'broke a promise',
  unjudged: 'the run proves nothing',
};

export interface Outcome {
  kind: Kind;
  words: string;
}

const phrases: Record<Check, (amount: string) => string> = {
  oversold: (amount) => `oversold by ${amount}`,
  undersold: (amount) => `left ${amount} unsold`,
  duplicates: (amount) => `duplicated ${amount}`,
  lost: (amount) => `lost ${amount}`,
};

/** Explains the marks that these cells use, and no others. */
export function legendFor(cells: (string | Outcome)[]): string[] {
  const used = new Set(cells.map((cell) => typeof cell !== 'string' && cell.kind));
  return kinds.filter((kind) => used.has(kind)).map((kind) => `${marks[kind]} ${meanings[kind]}`);
}

/** The worst of some results. One that was not judged keeps the rest from counting as a pass. */
export function outcomeOf(...results: Result[]): Outcome {
  const found = checks.flatMap((check) => {
    const total = results.reduce((sum, result) => sum + result[check], 0);
    return total > 0 ? [phrases[check](count(total))] : [];
  });
  const failed = results.filter((result) => !result.held && !result.unjudged);
  const words = [...found, ...results.flatMap((result) => result.violation ?? [])].join(', ') || 'failed';
  if (failed.some((result) => result.promised)) return { kind: 'broken', words };
  if (failed.length > 0) return { kind: 'finding', words };
  if (results.some((result) => result.unjudged)) return { kind: 'unjudged', words: 'not judged' };
  return { kind: 'held', words: 'held' };
}
