import type { Cluster } from '../../infra/cluster.js';
import { followLog } from './replica-log.js';

/** Why a replica failed a request. Only an error that it did not expect has a stack. */
interface Problem {
  problem: string;
  stack?: string;
}

const BUG = /^(Type|Reference|Range|Syntax)Error\b/;

/** Calls `listener` with each problem that any replica logs. No retry mends a bug. Returns the way to stop listening. */
export function followProblems(cluster: Cluster, listener: (problem: string, isBug: boolean) => void): () => void {
  return followLog<Problem>(cluster, '"problem":', ({ problem, stack = '' }) => listener(problem, BUG.test(stack)));
}
