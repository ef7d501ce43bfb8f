import { startNativeCluster } from '#dist/infra/native/index.js';
import { apiOf } from '../../test-support/api.js';
import { waitFor } from '../../test-support/wait-for.js';

/** A cluster for the length of test `t`: its API through nginx, and a way to wait for a step of its trace. */
export async function useCluster(t, options) {
  const cluster = await startNativeCluster({ replicas: 2, ...options });
  t.teardown(() => cluster.stop());
  const replicas = cluster.processes('replica');
  const steps = [];
  for (const replica of replicas)
    replica.onLog((line) => line.includes('"trace"') && steps.push({ ...JSON.parse(line), replica }));
  const untilStep = (sale, trace) =>
    waitFor(`the step ${trace}`, () => steps.find((step) => step.sale === sale && step.trace === trace), {
      everyMs: 2,
    });
  return { cluster, replicas, steps, untilStep, api: apiOf(cluster) };
}
