import { find } from '../names.js';
import { checks, type RequirementOutcome, type Result } from '../results.js';

const counts = ['won', 'refused', 'unknown', 'retries', 'busy', 'foreignReleases', 'edgeHits', ...checks] as const;

const metrics: { name: string; read: (result: Result) => number }[] = [
  ...(['p50', 'p99', 'max'] as const).map((name) => ({ name, read: (result: Result) => result.latencyMs[name] })),
  ...['requestsPerSecond', 'rps', 'rate'].map((name) => ({ name, read: (result: Result) => result.requestsPerSecond })),
  ...(['ordersPerSecond', 'elapsedMs', ...counts] as const).map((name) => ({
    name,
    read: (result: Result) => result[name],
  })),
];

const comparisons: Record<string, (actual: number, bound: number) => boolean> = {
  '<': (actual, bound) => actual < bound,
  '<=': (actual, bound) => actual <= bound,
  '>': (actual, bound) => actual > bound,
  '>=': (actual, bound) => actual >= bound,
  '=': (actual, bound) => actual === bound,
};

const shape = /^(?:([^:<>=\s]+)\s*:\s*)?(\w+)\s*(<=|>=|<|>|=)=?\s*(\d+(?:\.\d+)?)\s*(?:ms|\/s)?$/;

export type Requirement = (results: Result[]) => RequirementOutcome[];

/** Reads `[strategy:]metric<bound`. Without a strategy it applies to every result. */
export function parseRequirement(requirement: string, strategiesInRun: { name: string }[]): Requirement {
  const [, strategyName, metricName, sign, bound] = shape.exec(requirement.trim()) ?? [];
  if (!metricName || !sign) {
    throw new Error(
      `cannot read --require ${JSON.stringify(requirement)}: write it as 'p99<50' or 'batched:rps>=5000'`,
    );
  }
  const only = strategyName && find('strategy in --require', strategyName, strategiesInRun).name;
  const metric = find('metric in --require', metricName, metrics);
  return (results) =>
    results
      .filter(({ strategy }) => !only || strategy === only)
      .map((result) => {
        const { scenario, strategy, replicas } = result;
        const actual = metric.read(result);
        return { requirement, scenario, strategy, replicas, actual, met: comparisons[sign]!(actual, Number(bound)) };
      });
}
