import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../infra/until.js';
import { withoutWait } from '../chaos/without-wait.js';
import type { Fault } from './fault.js';

const maxCutOffMs = 1500;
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
      // It dies once it has taken writes that no replica has, or once those are stuck in WAIT.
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
  async strike({ cluster, key, primary, watch }) {
    await watch.mark(`freeze ${primary.name}`, async () => {
      await primary.freeze();
      await until('a promotion', async () => (await cluster.redis.primary(key)) !== primary);
      await primary.resume();
    });
    // It still calls itself the primary, and takes the writes that waited in its sockets. Sentinel would leave it so
    // for some twenty seconds; once selling has resumed beside it, a restart makes it a replica at once.
    await Promise.all([watch.seesFreshAnswers(15_000), sleep(staleForMs)]);
    await primary.kill('SIGTERM');
    await primary.start();
  },
};
