import { killAndRestart, type Fault } from './fault.js';

export const killRedis: Fault = {
  name: 'kill-redis',
  summary: 'kill -9 of Redis, restarted from its files.',
  condition: 'replicas',
  load: 'flow',
  strike: (scene) => killAndRestart(scene, scene.primary),
};

export const cutConnection: Fault = {
  name: 'cut-connection',
  summary: 'The link to Redis drops after a command was sent and before its reply.',
  condition: 'replicas',
  load: 'flow',
  async strike({ cluster, key, watch }) {
    await watch.mark('cut the links to Redis', () => cluster.redis.cutConnections(key));
  },
};
