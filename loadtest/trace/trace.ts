import type { Cluster } from '../../infra/cluster.js';
import type { RaceStep } from '../results.js';

/** One step of one request, as a replica logs it for a sale with `lab`. */
export interface TraceStep {
  trace: RaceStep['step'];
  sale: string;
  request: string;
  buyer: string | null;
  replica: string;
  atMs: number;
  stock?: number;
  foreign?: boolean;
}

/** Calls `listener` with each step that any replica logs for `sale`. Returns the way to stop listening. */
export function followTrace(cluster: Cluster, sale: string, listener: (step: TraceStep) => void): () => void {
  const marker = `"sale":${JSON.stringify(sale)}`;
  const stops = cluster.processes('replica').map((replica) =>
    replica.onLog((line) => {
      const step = line.includes(marker) ? parse(line) : undefined;
      if (step?.trace) listener(step);
    }),
  );
  return () => stops.forEach((stop) => stop());
}

function parse(line: string): TraceStep | undefined {
  try {
    return JSON.parse(line) as TraceStep;
  } catch {
    // A killed replica may leave half a line, and a user's strategy may print anything.
    return undefined;
  }
}
