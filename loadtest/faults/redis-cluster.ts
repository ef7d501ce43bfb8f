import { killAndRestart, type Fault } from './fault.js';

export const clusterFailover: Fault = {
  name: 'cluster-failover',
  summary: 'The Cluster primary that owns the sale dies.',
  condition: 'replicas',
  redis: 'cluster',
  load: 'flow',
  strike: (scene) => killAndRestart(scene, scene.primary),
};

export const moveSlot: Fault = {
  name: 'move-slot',
  summary: "The sale's slot migrates to another Cluster primary under load.",
  condition: 'replicas',
  redis: 'cluster',
  load: 'flow',
  async strike({ cluster, key, primary, watch }) {
    await watch.mark(`move the slot off ${primary.name}`, () => cluster.redis.moveSlot(key));
  },
};
