import { killAndRestart, missedUnlessInFlight, type Fault } from './fault.js';

export const killReplica: Fault = {
  name: 'kill-replica',
  summary: 'kill -9 of a replica with requests in flight.',
  condition: 'replicas',
  load: 'flow',
  strike: (scene) => killAndRestart(scene, scene.holder, () => missedUnlessInFlight(scene)),
};

export const rollingRestart: Fault = {
  name: 'rolling-restart',
  summary: 'SIGTERM to each replica in turn. No request may fail.',
  condition: 'replicas',
  load: 'flow',
  failsNoRequest: true,
  async strike({ cluster, holder, watch }) {
    for (const replica of new Set([holder, ...cluster.processes('replica')])) {
      await watch.mark(`restart ${replica.name}`, async () => {
        await replica.kill('SIGTERM');
        await replica.start();
      });
    }
  },
};

export const killNginx: Fault = {
  name: 'kill-nginx',
  summary: 'nginx dies and comes back.',
  condition: 'replicas',
  load: 'flow',
  strike: (scene) => killAndRestart(scene, scene.cluster.processes('nginx')[0]!, () => missedUnlessInFlight(scene)),
};
