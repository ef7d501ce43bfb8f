import { deadlineMs } from '../clock.js';
import type { Subject } from '../judging/tally.js';
import { pick } from '../names.js';
import type { Condition } from '../results.js';
import { scenarios } from '../scenarios/index.js';
import type { Scenario, Size } from '../scenarios/scenario.js';
import { extrasFor, pickStrategies, type StrategyInfo } from '../strategies.js';

export interface Choices {
  registry: StrategyInfo[];
  /** The user's own strategies. They run in every scenario. */
  own?: StrategyInfo[];
  scenarios?: string[];
  strategies?: string[];
  replicas?: number[];
  rounds?: number;
  size?: Partial<Size>;
}

/** One strategy under one scenario on one number of replicas: a row of the report. */
export interface Trial {
  scenario: Scenario;
  strategy: StrategyInfo;
  subject: Subject;
  size: Size;
  rounds: number;
  /** Rounds go on up to this many while nothing has been found. */
  maxRounds: number;
}

const defaultLeaseMs = 3000;
/** An untried strategy's promise gets a longer search than those that the test suite already holds to theirs. */
const ownStrategyRounds = 10;

/** Turns the user's choices into trials, or throws at the first unknown name. */
export function planTrials(choices: Choices): Trial[] {
  return pick('scenario', choices.scenarios ?? ['rush'], scenarios).flatMap((scenario) =>
    [...new Set(choices.replicas ?? scenario.replicas)].flatMap((replicas) =>
      strategiesFor(scenario, choices).map((strategy) => planTrial(scenario, strategy, replicas, choices)),
    ),
  );
}

function strategiesFor(scenario: Scenario, { registry, own = [], strategies }: Choices): StrategyInfo[] {
  const names = strategies ?? scenario.strategies;
  const chosen = names
    ? pickStrategies(names, [...registry, ...own])
    : registry.filter((each) => !extrasFor([each])[0]);
  return [...new Set([...chosen, ...own])];
}

function planTrial(scenario: Scenario, strategy: StrategyInfo, replicas: number, choices: Choices): Trial {
  const size = { ...scenario.size(choices.size ?? {}), ...choices.size };
  if ((size.workMs ?? 0) >= deadlineMs) {
    throw new Error(
      `${scenario.name} would work for ${size.workMs} ms, and no request may buy after ${deadlineMs}: lower --lease-ms or --work-ms`,
    );
  }
  const condition = conditionOf(size, replicas);
  const promised = strategy.safeUnder.includes(condition);
  const canOversell = !promised && size.requests > size.stock;
  const rounds = choices.rounds ?? scenario.rounds;
  const search = canOversell ? Infinity : choices.own?.includes(strategy) ? ownStrategyRounds : 0;
  return {
    scenario,
    strategy,
    size,
    rounds,
    maxRounds: choices.rounds ?? Math.max(rounds, Math.min(search, scenario.maxRounds ?? 0)),
    subject: {
      scenario: scenario.name,
      strategy: strategy.name,
      replicas,
      condition,
      promised,
      ...(canOversell && strategy.name === scenario.control && { control: true }),
      settings: { ...size },
    },
  };
}

/** Goes by the figures in force, so that `--work-ms` past the lease breaks no promise that was never made. */
function conditionOf({ workMs = 0, leaseMs = defaultLeaseMs }: Size, replicas: number): Condition {
  if (workMs >= leaseMs) return 'slow-holder';
  return replicas === 1 ? 'one-replica' : 'replicas';
}
