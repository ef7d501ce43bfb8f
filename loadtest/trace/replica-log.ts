import type { Cluster } from '../../infra/cluster.js';

/** Calls `listener` with each entry of any replica's log whose text has `marker`. Returns the way to stop listening. */
export function followLog<Entry>(cluster: Cluster, marker: string, listener: (entry: Entry) => void): () => void {
  const stops = cluster.processes('replica').map((replica) =>
    replica.onLog((line) => {
      const entry = line.includes(marker) ? parse<Entry>(line) : undefined;
      if (entry) listener(entry);
    }),
  );
  return () => stops.forEach((stop) => stop());
}

function parse<Entry>(line: string): Entry | undefined {
  try {
    return JSON.parse(line) as Entry;
  } catch {
    // A killed replica may leave half a line, and a user's strategy may print anything.
    return undefined;
  }
}
