import { closest, distance } from 'fastest-levenshtein';

/** A sentence that offers the nearest of `names`, or '' when none is within `maxEdits`. */
export function didYouMean(given: string, names: readonly string[], maxEdits = Math.ceil(given.length / 2)): string {
  const lower = names.map((name) => name.toLowerCase());
  const nearest = closest(given.toLowerCase(), lower);
  if (!nearest || distance(given.toLowerCase(), nearest) > maxEdits) return '';
  return ` Did you mean ${names[lower.indexOf(nearest)]}?`;
}

/** Other programs, such as Kubernetes, set `SECKILL_*` names too, so only a near miss of a known one is a problem. */
export function misspeltSettings(names: string[], known: readonly string[]): string[] {
  return names
    .filter((name) => !known.includes(name) && didYouMean(name, known, 2))
    .map((name) => `${name} is not a setting.${didYouMean(name, known)}`);
}
