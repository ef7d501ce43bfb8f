import { createRequire } from 'node:module';
import { arch, availableParallelism, cpus, release, totalmem, type } from 'node:os';
import type { Report, Result } from '../results.js';
import type { StrategyInfo } from '../strategies.js';
import type { Requirement } from './requirements.js';
import { judge } from './verdict.js';

export interface Run extends Pick<Report, 'kind' | 'command' | 'settings'> {
  startedMs: number;
  results: Result[];
  scenarios: { name: string; summary: string }[];
  strategies: StrategyInfo[];
  versions?: Record<string, string>;
  ratios?: Report['ratios'];
  requirements?: Requirement[];
}

const require = createRequire(import.meta.url);
export const versionOf = (name: string): string => (require(`${name}/package.json`) as { version: string }).version;

/** Adds the verdict, and what a reader needs to repeat the run. */
export function assembleReport({ kind, command, settings, startedMs, results, ...run }: Run): Report {
  const requirements = run.requirements?.flatMap((requirement) => requirement(results)) ?? [];
  return {
    schemaVersion: 1,
    kind,
    command,
    startedAt: new Date(startedMs).toISOString(),
    elapsedMs: Date.now() - startedMs,
    verdict: judge(results, requirements),
    machine: {
      cpu: cpus()[0]?.model.trim() ?? 'unknown',
      cores: availableParallelism(),
      memoryBytes: totalmem(),
      os: `${type()} ${release()} ${arch()}`,
    },
    versions: { seckill: versionOf('seckill'), node: process.versions.node, ...run.versions },
    settings,
    scenarios: run.scenarios.map(({ name, summary }) => ({ name, summary })),
    strategies: run.strategies
      .filter(({ name }) => results.some(({ strategy }) => strategy === name))
      .map(({ name, summary, safeUnder }) => ({ name, summary, safeUnder: [...safeUnder] })),
    results,
    ratios: run.ratios ?? [],
    requirements,
  };
}
