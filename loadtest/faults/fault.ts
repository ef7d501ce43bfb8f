import type { Cluster, ClusterProcess, RedisMode } from '../../infra/cluster.js';
import type { Lab } from '../operator.js';
import type { Condition } from '../results.js';
import type { Watch } from '../chaos/watch.js';

/** What a fault is given at its cue: the trace has just shown a request that is about to write. */
export interface Scene {
  cluster: Cluster;
  sale: string;
  /** A Redis key in the sale's slot. */
  key: string;
  /** The data node that takes the sale's writes. */
  primary: ClusterProcess;
  /** The replica that the request is on. Under a lock strategy, it holds the lock. */
  holder: ClusterProcess;
  /** When the request's work ends and its write leaves. */
  writesAtMs: number;
  watch: Watch;
  /** Sends in the other buyers, where the load is `last-unit`. */
  sendRivals: () => void;
}

export interface Fault {
  name: string;
  summary: string;
  condition: Condition;
  redis?: Exclude<RedisMode, 'single'>;
  /** `flow` sells steadily through the fault. `last-unit` has one buyer reach the only unit before any other comes. */
  load: 'flow' | 'last-unit';
  lab?: Lab;
  connections?: number;
  /** A strategy that must fail under it, to show that the fault bites and the checkers see it. */
  control?: string;
  needsSink?: true;
  /** Whether a 503 `unavailable` or an unknown outcome is itself a broken promise. */
  failsNoRequest?: true;
  /** Breaks something and mends it. Resolves with the reason if the blow missed, so that the round proves nothing. */
  strike(scene: Scene): Promise<string | void>;
}

/** `kill -9`, and a restart once `whileDown` has passed. */
export async function killAndRestart<Result>(
  { watch }: Scene,
  victim: ClusterProcess,
  whileDown?: () => Promise<Result>,
): Promise<Result | undefined> {
  return watch.mark(`kill -9 ${victim.name}`, async () => {
    await victim.kill();
    const result = await whileDown?.();
    await victim.start();
    return result;
  });
}

/** Whether a kill caught any request under way. */
export async function missedUnlessInFlight({ watch }: Scene): Promise<string | undefined> {
  return (await watch.sees(() => watch.replies.unknown > 0, 2000)) ? undefined : 'no request was in flight';
}
