/** The report's tables as data. The terminal, Markdown and the page each draw these same cells. */
import { type Condition, conditions, type Report, type Result } from '../results.js';
import { count, duration, figure, listSettings, plural } from './format.js';
import { marks, type Outcome, outcomeOf } from './outcome.js';

export type Cell = string | Outcome;

export interface Table {
  columns: { title: string; numeric?: boolean }[];
  rows: Cell[][];
}

export const cellText = (cell: Cell): string => (typeof cell === 'string' ? cell : `${marks[cell.kind]} ${cell.words}`);

const conditionTitles: Record<Condition, string> = {
  'one-replica': 'one replica',
  replicas: 'several replicas',
  'slow-holder': 'slow holder',
  'frozen-holder': 'frozen holder',
  'lost-lock': 'lost lock',
};

/** Strategies against conditions, or under `chaos` against faults. A probe has neither. */
export function matrixTable({ kind, results, scenarios, strategies }: Report): Table | undefined {
  if (kind === 'probe' || results.length === 0) return undefined;
  const candidates =
    kind === 'chaos'
      ? scenarios.map(({ name }) => ({ title: name, results: results.filter((result) => result.scenario === name) }))
      : conditions.map((condition) => ({
          title: conditionTitles[condition],
          results: results.filter((result) => result.condition === condition),
        }));
  const columns = candidates.filter((column) => column.results.length > 0);
  return {
    columns: [{ title: 'strategy' }, ...columns.map(({ title }) => ({ title }))],
    rows: strategies.map(({ name }) => [
      name,
      ...columns.map((column) => {
        const own = column.results.filter((result) => result.strategy === name);
        return own.length > 0 ? outcomeOf(...own) : '–';
      }),
    ]),
  };
}

interface Measure {
  title: string;
  of: (result: Result) => number | undefined;
  format?: (value: number) => string;
  /** Left out of a table in which it has this value throughout. */
  usual?: number;
  /** Left out where width is scarce. */
  detail?: true;
}

const measures: Measure[] = [
  { title: 'sold', of: (result) => result.sold },
  { title: 'stock', of: (result) => result.stock },
  { title: 'faults', of: (result) => result.faults, usual: 0 },
  { title: 'rounds', of: (result) => result.rounds, usual: 1 },
  { title: 'requests', of: (result) => result.requests, detail: true },
  { title: 'won', of: (result) => result.won, detail: true },
  { title: 'refused', of: (result) => result.refused, detail: true },
  { title: 'unknown', of: (result) => result.unknown, usual: 0 },
  { title: 'retries', of: (result) => result.retries, usual: 0, detail: true },
  { title: 'busy', of: (result) => result.busy, usual: 0, detail: true },
  { title: 'edge hits', of: (result) => result.edgeHits, usual: 0 },
  { title: 'foreign releases', of: (result) => result.foreignReleases, usual: 0 },
  { title: 'stall', of: (result) => result.stallMs, format: duration, usual: 0 },
  { title: 'elapsed', of: (result) => result.elapsedMs, format: duration },
  { title: 'req/s', of: (result) => result.requestsPerSecond, format: figure },
  { title: 'orders/s', of: (result) => result.ordersPerSecond, format: figure, detail: true },
  { title: 'p50', of: (result) => result.latencyMs.p50, format: duration, detail: true },
  { title: 'p99', of: (result) => result.latencyMs.p99, format: duration },
  { title: 'max', of: (result) => result.latencyMs.max, format: duration, detail: true },
];

export function resultsTable(results: Result[], { detail }: { detail: boolean }): Table {
  const shown = measures.filter(
    ({ of, usual, detail: isDetail }) =>
      (detail || !isDetail) && results.some((result) => (of(result) ?? usual) !== usual),
  );
  return {
    columns: [
      { title: results[0]?.replicas ? 'strategy' : 'endpoint' },
      { title: 'result' },
      ...shown.map(({ title }) => ({ title, numeric: true })),
    ],
    rows: results.map((result) => [
      result.strategy,
      outcomeOf(result),
      ...shown.map(({ of, format = count }) => {
        const value = of(result);
        return value === undefined ? '–' : format(value);
      }),
    ]),
  };
}

export function requirementsTable({ requirements }: Report): Table | undefined {
  if (requirements.length === 0) return undefined;
  return {
    columns: [
      ...['requirement', 'strategy', 'scenario', 'result'].map((title) => ({ title })),
      { title: 'measured', numeric: true },
    ],
    rows: requirements.map(({ requirement, strategy, scenario, replicas, met, actual }) => [
      requirement,
      strategy,
      scenarioTitle(scenario, replicas),
      met ? { kind: 'held', words: 'met' } : { kind: 'broken', words: 'missed' },
      figure(actual),
    ]),
  };
}

export const scenarioTitle = (scenario: string, replicas: number): string =>
  replicas > 0 ? `${scenario} on ${plural(replicas, 'replica')}` : scenario;

/** What a reader needs in order to weigh the figures, or to repeat them. */
export function runFacts({ command, startedAt, elapsedMs, machine, versions, settings }: Report): [string, string][] {
  const memory = `${figure(machine.memoryBytes / 2 ** 30)} GiB`;
  const facts: [string, string][] = [
    ['Command', command],
    ['Started', `${startedAt}, and took ${duration(elapsedMs)}`],
    ['Machine', `${machine.cpu}, ${plural(machine.cores, 'core')}, ${memory}, ${machine.os}`],
    ['Versions', listSettings(versions)],
    ['Settings', listSettings(settings)],
  ];
  return facts.filter(([, value]) => value !== '');
}
