import type { Cluster } from '../../infra/cluster.js';
import type { RaceStep } from '../results.js';
import { followLog } from './replica-log.js';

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
  return followLog<TraceStep>(cluster, `"sale":${JSON.stringify(sale)}`, (step) => step.trace && listener(step));
}
