import { closest, distance } from 'fastest-levenshtein';

/** A sentence that offers the nearest of `names`, or '' when none is within `maxEdits`. */
export function didYouMean(given: string, names: readonly string[], maxEdits = Math.ceil(given.length / 2)): string {
  const lower = names.map((name) => name.toLowerCase());
  const nearest = closest(given.toLowerCase(), lower);
  if (!nearest || distance(given.toLowerCase(), nearest) > maxEdits) return '';
  return ` Did you mean ${names[lower.indexOf(nearest)]}?`;
}
