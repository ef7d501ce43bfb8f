import type { Cluster, ClusterOptions, Driver } from './cluster.js';

/** Starts a cluster of its own, with temporary data, and resolves once it can sell. */
export async function startCluster(driver: Driver, options: ClusterOptions): Promise<Cluster> {
  if (driver === 'docker') return (await import('./docker/index.js')).startDockerCluster(options);
  return (await import('./native/index.js')).startNativeCluster(options);
}
