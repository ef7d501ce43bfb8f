import type { ClusterOptions, Driver } from '../infra/cluster.js';
import { startCluster } from '../infra/start-cluster.js';
import { Operator } from './operator.js';
import type { Site } from './round.js';

/** Starts a cluster of the run's own, lends it to `use`, and stops it whatever happens. */
export async function withSite<Result>(
  driver: Driver,
  options: ClusterOptions,
  use: (site: Site) => Promise<Result>,
): Promise<Result> {
  const cluster = await startCluster(driver, options);
  const operator = new Operator(cluster);
  try {
    return await use({ cluster, operator });
  } finally {
    await operator.close();
    await cluster.stop();
  }
}
