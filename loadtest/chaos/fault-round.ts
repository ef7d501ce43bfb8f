import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '../../infra/cluster.js';
import type { Round } from '../judging/tally.js';
import type { Buyers } from '../load/buyers.js';
import type { Meter } from '../load/meter.js';
import { playRound, type Played, type Site } from '../round.js';
import { followTrace, type TraceStep } from '../trace/trace.js';
import { Crowd } from './crowd.js';
import { flow, lastUnit, plentyOfStock } from './loads.js';
import type { FaultTrial } from './plan.js';
import type { Schedule } from './schedule.js';
import { sinkDifference } from './sink-table.js';
import { Watch } from './watch.js';

/** No hold runs out in a round, so every change of an order is one that the history knows of. */
const holdSeconds = 3600;
const cueTimeoutMs = 10_000;

export interface FaultRound extends Round {
  /** Why the fault did not land, although the cluster is sound and another round may be tried. */
  missed?: string;
}

/** One sale under one fault. The round is `unjudged` if the cluster could not be healed. */
export async function playFaultRound(
  site: Site,
  trial: FaultTrial,
  schedule: Schedule,
  meter: Meter,
): Promise<FaultRound> {
  const { cluster } = site;
  const { fault, strategy, lab, connections, requests } = trial;
  const stock = fault.load === 'flow' ? (schedule.scarceStock ?? plentyOfStock) : 1;
  let watch: Watch;
  let missed: string | undefined;

  async function play(sale: string, buyers: Buyers): Promise<Played> {
    const key = `seckill:{${sale}}`;
    const primary = await cluster.redis.primary(key);
    watch = new Watch(connections);
    const crowd = new Crowd(site, sale, buyers, schedule.draw);
    const { cue, stopFollowing } = followForCue(cluster, sale, watch, fault.load === 'flow' ? schedule : undefined);

    async function strike(sendRivals: () => void): Promise<void> {
      const step = await whileSelling(cue, watch);
      if (!step) return void (missed = 'the trace never gave its cue');
      const holder = cluster.processes('replica').find(({ name }) => name === step.replica)!;
      const writesAtMs = step.atMs + lab.workMs;
      missed =
        (await fault.strike({ cluster, sale, key, primary, holder, writesAtMs, watch, sendRivals })) ?? undefined;
    }

    try {
      const stage = { site, sale, stock, connections, requests, crowd, watch, fault: strike };
      const total = await (fault.load === 'flow' ? flow : lastUnit)(stage);
      const failed = fault.failsNoRequest && watch.failures > 0 ? `${watch.failures} sends failed` : undefined;
      const sinkDiffers = cluster.processes('sink').length > 0 ? await sinkDifference(site, sale) : undefined;
      return { total, violation: failed ?? crowd.violation ?? sinkDiffers };
    } catch (error) {
      return { unjudged: (error as Error).message };
    } finally {
      stopFollowing();
      await crowd.close();
    }
  }

  // The last fault's victim is back, but the sentinels take a few seconds more to count on it.
  await cluster.redis.whole();
  const settings = { stock, strategy, lab, holdSeconds, limitPerBuyer: null };
  const round = await playRound(site, settings, { meter, onReply: (reply) => watch.hear(reply) }, play);
  const landed = !missed && !round.unjudged;
  return { ...round, missed, faults: Number(landed), timeline: watch!.timeline, stallMs: watch!.stallMs };
}

/** Gives up on the cue only once orders have stopped coming. */
async function whileSelling(cue: Promise<TraceStep>, watch: Watch): Promise<TraceStep | undefined> {
  for (;;) {
    const { writes } = watch;
    const step = await Promise.race([cue, sleep(cueTimeoutMs, undefined, { ref: false })]);
    if (step || watch.writes === writes) return step;
  }
}

/** The cue is a request about to write: the first, or the first that fits the schedule. */
function followForCue(cluster: Cluster, sale: string, watch: Watch, schedule?: Schedule) {
  const victim = schedule && cluster.processes('replica')[schedule.replica]!.name;
  const isDue = ({ replica }: TraceStep) => !schedule || (replica === victim && watch.writes >= schedule.afterWrites);
  let give: (step: TraceStep) => void;
  const cue = new Promise<TraceStep>((resolve) => (give = resolve));
  const stopFollowing = followTrace(cluster, sale, (step) => {
    if (step.trace === 'wrote') watch.writes++;
    if (step.trace === 'working' && isDue(step)) give(step);
  });
  return { cue, stopFollowing };
}
