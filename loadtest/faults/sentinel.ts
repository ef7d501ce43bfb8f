import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '../../infra/cluster.js';
import { ask } from '../../infra/redis/admin.js';
import { withoutWait } from '../chaos/without-wait.js';
import type { Fault } from './fault.js';

/** Long enough for a WAIT to come back short. */
const maxCutOffMs = 1200;
const maxFreezeMs = 30_000;
const stragglersMs = 1500;
const staleForMs = 500;

/** Sentinels learn a node's role from an INFO every ten seconds. Asking more often, for a moment, saves that wait. */
async function hurrySentinels(cluster: Cluster): Promise<void> {
  const askEvery = (ms: number) =>
    Promise.all(
      cluster
        .processes('sentinel')
        .map(async (sentinel) => ask(await cluster.urlOf(sentinel), 'SENTINEL', 'DEBUG', 'INFO-PERIOD', ms)),
    );
  await askEvery(200);
  await cluster.redis.whole();
  await askEvery(10_000);
}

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
  async strike({ cluster, primary, watch }) {
    await watch.mark(`freeze ${primary.name}`, async () => {
      await primary.freeze();
      // Once the answers that were on their way have come, only a promoted replica can give another.
      await sleep(stragglersMs);
      const wasReplaced = await watch.seesAnswers(1, maxFreezeMs);
      await primary.resume();
      if (!wasReplaced) throw new Error('selling did not resume on a new primary');
    });
    // It still calls itself the primary, and takes the writes that waited in its sockets. Sentinel would leave it so
    // for some twenty seconds, where a restart makes it a replica at once.
    await sleep(staleForMs);
    await primary.kill();
    await primary.start();
    await hurrySentinels(cluster);
  },
};
