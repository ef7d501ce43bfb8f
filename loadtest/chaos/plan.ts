import type { ClusterOptions, Driver } from '../../infra/cluster.js';
import type { Fault } from '../faults/fault.js';
import { faults } from '../faults/index.js';
import type { Subject } from '../judging/tally.js';
import { pick } from '../names.js';
import type { Lab } from '../operator.js';
import { extrasFor, pickStrategies, type StrategyInfo } from '../strategies.js';
import { replicas } from './schedule.js';
import { withoutWait } from './without-wait.js';

export interface Choices {
  registry: StrategyInfo[];
  own?: StrategyInfo[];
  strategyFiles?: string[];
  faults?: string[];
  strategies?: string[];
  driver?: Driver;
  connections?: number;
  requests?: number;
}

/** One strategy under one fault: a row of the report. */
export interface FaultTrial {
  fault: Fault;
  subject: Subject;
  /** The sale's, which for a control may differ from the subject's. */
  strategy: string;
  lab: Lab & { workMs: number };
  connections: number;
  requests: number;
  cluster: ClusterOptions;
}

/** A little work keeps every connection's request in flight, so that a fault always has some to catch. */
const defaultLab = { workMs: 5 };
const defaultConnections = 16;

/** Turns the user's choices into trials, or throws at the first that cannot be run. */
export function planFaults(choices: Choices): FaultTrial[] {
  const { registry, own = [], driver, strategyFiles } = choices;
  const canRun = ({ redis }: Fault) => driver !== 'docker' || redis !== 'cluster';
  const chosen = choices.faults
    ? pick('fault', choices.faults, faults)
    : faults.filter((fault) => canRun(fault) && !fault.needsSink);
  const impossible = chosen.find((fault) => !canRun(fault));
  if (impossible) throw new Error(`${impossible.name} needs Redis Cluster, which only --driver native runs`);

  const asked = [...new Set([...pickStrategies(choices.strategies ?? ['batched'], [...registry, ...own]), ...own])];
  const shared = { replicas, with: extrasFor(asked), sink: chosen.some(({ needsSink }) => needsSink), strategyFiles };
  return chosen.flatMap((fault) =>
    [...new Set([...asked, ...controlsFor(fault, asked, choices)])].map((strategy) => {
      const lab = { ...defaultLab, ...fault.lab };
      const connections = fault.connections ?? choices.connections ?? defaultConnections;
      const redis = fault.redis ?? 'single';
      const subject: Subject = {
        scenario: fault.name,
        strategy: strategy.name,
        replicas,
        condition: fault.condition,
        promised: strategy.safeUnder.includes(fault.condition),
        ...(strategy.name === fault.control && { control: true }),
        settings: { redis, connections, ...lab },
      };
      const trial = { fault, subject, lab, connections, requests: choices.requests ?? 0 };
      return strategy === withoutWait
        ? { ...trial, strategy: withoutWait.strategy, cluster: { replicas, redis, env: withoutWait.env } }
        : { ...trial, strategy: strategy.name, cluster: { ...shared, redis } };
    }),
  );
}

/** A list of strategies is run as given, but for the one control that no list can name. */
function controlsFor({ control }: Fault, asked: StrategyInfo[], { registry, strategies }: Choices): StrategyInfo[] {
  if (control === withoutWait.name) return asked.some(({ name }) => name === withoutWait.strategy) ? [withoutWait] : [];
  return control && !strategies ? pickStrategies([control], registry) : [];
}
