import { setTimeout as sleep } from 'node:timers/promises';
import { withoutWait } from '../chaos/without-wait.js';
import type { Fault } from './fault.js';

/** Long enough for a WAIT to come back short. */
const maxCutOffMs = 1200;
const maxFreezeMs = 30_000;
const staleForMs = 1000;

export const failover: Fault = {
  name: 'failover',
  summary: 'The Sentinel primary is cut off from its replicas while it still takes writes, then dies.',
  condition: 'replicas',
  redis: 'sentinel',
  load: 'flow',
  control: withoutWait.name,
  strike: ({ cluster, key, primary, watch }) =>
    watch.mark(`cut off and kill ${primary.name}`, async () => {
      await cluster.redis.cutOffReplicas(key);
      // It dies once it has acknowledged writes that no replica has, or has had its chance to.
      await watch.seesFreshAnswers(maxCutOffMs);
      await primary.kill();
      await primary.start();
    }),
};

export const freezePrimary: Fault = {
  name: 'freeze-primary',
  summary: 'The Sentinel primary is stopped with its sockets open, and resumed after the promotion.',
  condition: 'replicas',
  redis: 'sentinel',
  load: 'flow',
  async strike({ primary, watch }) {
    await watch.mark(`freeze ${primary.name}`, async () => {
      await primary.freeze();
      // Only a promoted replica can answer now.
      const wasReplaced = await watch.seesFreshAnswers(maxFreezeMs);
      await primary.resume();
      if (!wasReplaced) throw new Error('selling did not resume on a new primary');
    });
    // It still calls itself the primary, and takes the writes that waited in its sockets. Sentinel would leave it so
    // for some twenty seconds, where a restart makes it a replica at once.
    await sleep(staleForMs);
    await primary.kill();
    await primary.start();
  },
};
