import { randomInt } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { assembleReport, versionOf } from '../judging/assemble.js';
import { Tally } from '../judging/tally.js';
import { noProgress, type Progress } from '../progress.js';
import type { Report, Result } from '../results.js';
import type { Site } from '../round.js';
import { withSite } from '../site.js';
import { playFaultRound, type FaultRound } from './fault-round.js';
import { planFaults, type Choices, type FaultTrial } from './plan.js';
import { scheduleOf } from './schedule.js';
import { withoutWait } from './without-wait.js';

export interface ChaosOptions extends Choices {
  seed?: number;
  /** How many times each fault must land on each strategy. */
  rounds?: number;
  command?: string;
  progress?: Progress;
}

/** On a busy machine a blow can come too late. The round is judged all the same, and another is played. */
const maxMissesInARow = 4;

const unplayed = ({ message }: Error): FaultRound => ({ total: 0, attempts: [], elapsedMs: 0, unjudged: message });

/** Runs each strategy under each fault, one fault at a time. Bad choices throw before anything starts. */
export async function chaos(options: ChaosOptions): Promise<Report> {
  const {
    driver = 'native',
    seed = randomInt(1e9),
    rounds = 1,
    command = 'seckill chaos',
    progress = noProgress,
  } = options;
  const startedMs = Date.now();
  const trials = planFaults(options);
  const results = new Map<FaultTrial, Result>();
  const versions = { undici: versionOf('undici') };

  /** Resolves with whether the cluster is still sound. */
  async function run(site: Site, trial: FaultTrial): Promise<boolean> {
    const tally = new Tally(trial.subject);
    let [landed, misses, sound] = [0, 0, true];
    while (sound && landed < rounds && misses < maxMissesInARow) {
      progress.show(
        `${trial.fault.name}: ${trial.subject.strategy}`,
        results.size * rounds + landed,
        trials.length * rounds,
      );
      // A miss moves on to the next schedule: one whose stock runs out at the cue would only miss again.
      const schedule = scheduleOf(seed, trial.fault.name, tally.rounds, trial);
      const { missed, ...round } = await playFaultRound(site, trial, schedule, tally.meter).catch(unplayed);
      sound = !round.unjudged;
      [landed, misses] = missed ? [landed, misses + 1] : [landed + 1, 0];
      if (misses === maxMissesInARow) round.unjudged ??= `the fault never landed: ${missed}`;
      tally.add(round);
    }
    results.set(trial, tally.result());
    return sound;
  }

  // Trials that want the same cluster share one, for as long as it heals.
  for (let first; (first = trials.find((trial) => !results.has(trial)));) {
    const wanted = first.cluster;
    const here = trials.filter((trial) => !results.has(trial) && isDeepStrictEqual(trial.cluster, wanted));
    await withSite(driver, wanted, async (site) => {
      Object.assign(versions, site.cluster.versions);
      for (const trial of here) if (!(await run(site, trial))) break;
    });
  }

  return assembleReport({
    kind: 'chaos',
    command: options.seed === undefined ? `${command} --seed ${seed}` : command,
    startedMs,
    settings: { driver, seed },
    versions,
    scenarios: [...new Set(trials.map(({ fault }) => fault))],
    strategies: [...options.registry, ...(options.own ?? []), withoutWait],
    results: trials.map((trial) => results.get(trial)!),
  });
}
