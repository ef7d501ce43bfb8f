import type { Race, RaceStep, RacingRequest, Report, Result } from '../results.js';
import { count, duration, plural } from './format.js';
import { scenarioTitle, type Table } from './tables.js';

export interface ToldRace {
  strategy: string;
  where: string;
  race: Race;
  story: string;
  /** Both requests' steps in the order in which they happened, a column for each. */
  steps: Table;
}

/** One race for each strategy that oversold: from the mildest condition under which it did, which comes first. */
export function racesOf({ strategies, results }: Report): ToldRace[] {
  return strategies.flatMap(({ name }) => {
    const result = results.find((candidate) => candidate.strategy === name && candidate.race);
    return result?.race ? [tell(result, result.race)] : [];
  });
}

export const laneOf = (racer: RacingRequest, index: number): string => `${'AB'[index]} on ${racer.replica}`;

/** The read that counts is the last before the write: a double-check strategy reads once before its lock too. */
export function criticalSteps({ steps }: RacingRequest): Partial<Record<'locked' | 'read' | 'wrote', RaceStep>> {
  const last = (name: RaceStep['step'], byMs: number) => steps.findLast((s) => s.step === name && s.atMs <= byMs);
  const wrote = last('wrote', Infinity);
  const read = last('read', wrote?.atMs ?? Infinity);
  return { locked: last('locked', read?.atMs ?? Infinity), read, wrote };
}

function tell(result: Result, race: Race): ToldRace {
  const steps = race.requests
    .flatMap((racer, lane) => racer.steps.map((step) => ({ lane, step })))
    .sort((a, b) => a.step.atMs - b.step.atMs);
  return {
    strategy: result.strategy,
    where: scenarioTitle(result.scenario, result.replicas),
    race,
    story: storyOf(race, result),
    steps: {
      columns: [
        { title: 'ms', numeric: true },
        ...race.requests.map((racer, lane) => ({ title: laneOf(racer, lane) })),
      ],
      rows: steps.map(({ lane, step }) => [
        step.atMs.toFixed(2),
        lane === 0 ? describeStep(step) : '',
        lane === 1 ? describeStep(step) : '',
      ]),
    },
  };
}

function storyOf({ stock, requests }: Race, { condition, settings: { leaseMs } }: Result): string {
  const [a, b] = [criticalSteps(requests[0]), criticalSteps(requests[1])];
  const both = `A and B both saw ${plural(stock, 'unit')} left, and both bought.`;
  if (!a.locked && !b.locked) {
    const othersToo = Math.max(a.wrote?.stock ?? stock, b.wrote?.stock ?? stock) < stock - 1;
    return `${both} Nothing kept B out while A was between its read and its write${othersToo ? ', nor any other buyer' : ''}.`;
  }
  if (!a.locked || !b.locked) return both;
  const gapMs = b.locked.atMs - a.locked.atMs;
  const handedOn = `B was given the lock ${duration(gapMs)} after A`;
  // A lease that was renewed, or that began before its line was logged, ends at no exact distance from it.
  if (typeof leaseMs === 'number' && gapMs > leaseMs / 2 && condition !== 'lost-lock') {
    return `${both} A's lease of ${duration(leaseMs)} ran out before it had written, and ${handedOn}.`;
  }
  if (condition === 'lost-lock' && gapMs > 0) return `${both} The lock node forgot A's lock, and ${handedOn}.`;
  const apart = requests[0].replica === requests[1].replica ? '' : ', each on its own replica';
  return `${both} They held a lock at the same time${apart}.`;
}

function describeStep({ step, stock, foreign }: RaceStep): string {
  const seen = stock === undefined ? '' : count(stock);
  switch (step) {
    case 'locked':
      return 'takes the lock';
    case 'read':
      return `reads stock ${seen}`;
    case 'working':
      return 'works';
    case 'wrote':
      return `buys, leaving ${seen}`;
    case 'released':
      return foreign ? "frees another's lock" : 'releases';
  }
}
