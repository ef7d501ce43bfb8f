import type { Driver } from '../../infra/cluster.js';
import { assembleReport, versionOf } from '../judging/assemble.js';
import { parseRequirement } from '../judging/requirements.js';
import { noProgress, type Progress } from '../progress.js';
import type { Ratio, Report, Result } from '../results.js';
import type { Site } from '../round.js';
import type { Scenario } from '../scenarios/scenario.js';
import { withSite } from '../site.js';
import { extrasFor } from '../strategies.js';
import { planTrials, type Choices, type Trial } from './plan.js';
import { runTrial } from './trial.js';

export interface CompareOptions extends Choices {
  driver?: Driver;
  strategyFiles?: string[];
  require?: string[];
  command?: string;
  progress?: Progress;
}

const distinct = <Item>(items: Item[]): Item[] => [...new Set(items)];

/** Runs every trial, on one cluster for each number of replicas. Bad choices throw before anything starts. */
export async function compare(options: CompareOptions): Promise<Report> {
  const { driver = 'native', strategyFiles, command = 'seckill compare', progress = noProgress } = options;
  const startedMs = Date.now();
  const trials = planTrials(options);
  const strategies = distinct(trials.map(({ strategy }) => strategy));
  const requirements = options.require?.map((text) => parseRequirement(text, strategies));

  const results = new Map<Trial, Result>();
  const versions = { autocannon: versionOf('autocannon') };
  async function run(site: Site, trial: Trial): Promise<void> {
    const { scenario, strategy, replicas } = trial.subject;
    progress.show(`${scenario}: ${strategy} × ${replicas}`, results.size, trials.length);
    results.set(trial, await runTrial(site, trial));
  }

  for (const replicas of distinct(trials.map(({ subject }) => subject.replicas))) {
    const here = trials.filter(({ subject }) => subject.replicas === replicas);
    await withSite(driver, { replicas, with: extrasFor(strategies), strategyFiles }, async (site) => {
      Object.assign(versions, site.cluster.versions);
      await warmUp(site, options);
      for (const trial of here.filter(({ scenario }) => !scenario.sideBySide)) await run(site, trial);
      await Promise.all(here.filter(({ scenario }) => scenario.sideBySide).map((trial) => run(site, trial)));
    });
  }

  const ordered = trials.map((trial) => results.get(trial)!);
  const scenarios = distinct(trials.map(({ scenario }) => scenario));
  return assembleReport({
    kind: 'compare',
    command,
    startedMs,
    settings: { driver },
    versions,
    scenarios,
    strategies,
    results: ordered,
    ratios: scenarios.flatMap((scenario) => ratiosOf(scenario, ordered)),
    requirements,
  });
}

/** So that the first strategy is not charged for the compiling of everyone's code. */
async function warmUp(site: Site, { registry }: Choices): Promise<void> {
  const [trial] = planTrials({ registry, strategies: ['atomic'], rounds: 1, size: { stock: 200 } });
  await runTrial(site, trial!);
}

function ratiosOf({ name, ratio }: Scenario, results: Result[]): Ratio[] {
  const of = (strategy?: string) => results.filter((each) => each.scenario === name && each.strategy === strategy);
  return of(ratio?.[0]).flatMap((one) => {
    const other = of(ratio?.[1]).find(({ replicas }) => replicas === one.replicas);
    if (!other || one.unjudged || other.unjudged) return [];
    const [slower, faster] = one.elapsedMs >= other.elapsedMs ? [one, other] : [other, one];
    return {
      scenario: name,
      replicas: one.replicas,
      slower: { strategy: slower.strategy, elapsedMs: slower.elapsedMs },
      faster: { strategy: faster.strategy, elapsedMs: faster.elapsedMs },
      ratio: Math.round((slower.elapsedMs / faster.elapsedMs) * 10) / 10,
    };
  });
}
