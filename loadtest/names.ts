import { closest } from 'fastest-levenshtein';

/** The entry that `name` names, whatever its case. An unknown name is an error that offers the nearest known one. */
export function find<Entry extends { name: string }>(kind: string, name: string, known: Entry[]): Entry {
  const entry = known.find((each) => each.name.toLowerCase() === name.toLowerCase());
  if (entry) return entry;
  const names = known.map((each) => each.name);
  const nearest = closest(name.toLowerCase(), names);
  throw new Error(`unknown ${kind} ${JSON.stringify(name)}: did you mean "${nearest}"? Known: ${names.join(', ')}`);
}

/** The entries that `names` name, each once. `all` stands for every one. */
export function pick<Entry extends { name: string }>(kind: string, names: string[], known: Entry[]): Entry[] {
  return [...new Set(names.flatMap((name) => (name.toLowerCase() === 'all' ? known : [find(kind, name, known)])))];
}
