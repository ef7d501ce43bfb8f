import { join } from 'node:path';
import { chaos } from '#dist/loadtest/chaos/chaos.js';
import { faults } from '#dist/loadtest/faults/index.js';
import { assembleReport } from '#dist/loadtest/judging/assemble.js';
import { writeReport } from '#dist/loadtest/report/index.js';
import { registry, root } from './support.js';

/** A soak's size, which `SOAK_<name>` can lower for a trial. */
export const sizeOf = (name, full) => Number(process.env[`SOAK_${name}`] ?? full);

export const seed = sizeOf('SEED', 1);

export const sum = (results, field) => results.reduce((total, result) => total + (result[field] ?? 0), 0);

export async function save(t, report, name) {
  await writeReport(report, join(root, 'out', name));
  t.comment(`${Math.round(report.elapsedMs / 1000)} s; report in out/${name}`);
}

/**
 * Runs lanes side by side, each a list of `chaos` runs with clusters of their own, and joins their reports.
 * Most of a failover is waiting, so this takes little longer than its longest lane.
 */
export async function chaosInLanes(command, lanes) {
  const startedMs = Date.now();
  async function runLane(runs) {
    const reports = [];
    for (const options of runs) reports.push(await chaos({ registry, seed, ...options }));
    return reports;
  }
  const reports = (await Promise.all(lanes.map(runLane))).flat();
  const results = reports.flatMap((report) => report.results);
  const scenarios = faults.filter(({ name }) => results.some(({ scenario }) => scenario === name));
  const strategies = new Map(reports.flatMap((report) => report.strategies.map((each) => [each.name, each])));
  return assembleReport({
    kind: 'chaos',
    command,
    startedMs,
    settings: { driver: 'native', seed, clustersAtOnce: lanes.length },
    versions: Object.assign({}, ...reports.map(({ versions }) => versions)),
    scenarios,
    strategies: [...strategies.values()],
    results: scenarios.flatMap(({ name }) => results.filter(({ scenario }) => scenario === name)),
  });
}
