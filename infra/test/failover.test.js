import t from 'tap';
import { startNativeCluster } from '#dist/infra/native/index.js';
import { ask } from '#dist/infra/redis/admin.js';
import { apiOf, outcomeOf } from '../../test-support/api.js';
import { waitFor } from '../../test-support/wait-for.js';

const KEY = 'seckill:{drop}:any';
const RESUMES_WITHIN_MS = 10_000;
t.jobs = 4;
t.setTimeout(240_000);

async function aReplicaOf(cluster, primary) {
  const [, , [[, port]]] = await ask(primary.url, 'ROLE');
  return cluster.processes('data').find((node) => node.port === Number(port));
}

for (const redis of ['sentinel', 'cluster']) {
  for (const victim of ['the primary', 'a Redis replica']) {
    t.test(`${redis}: selling resumes within 10 s when ${victim} is frozen, or dies`, async (t) => {
      const cluster = await startNativeCluster({ replicas: 1, redis });
      t.teardown(cluster.stop);
      const api = apiOf(cluster);
      await api.sale({ stock: 1000 }, 'drop');
      const acknowledged = [];
      async function buy() {
        const reply = await api.buy('drop', { key: `key-${acknowledged.length}` });
        return outcomeOf(reply) === 'won' && acknowledged.push(reply.body.orderId);
      }

      for (const [fault, repair] of [
        ['freeze', 'resume'],
        ['kill', 'start'],
      ]) {
        await waitFor('a purchase', buy);
        const primary = await cluster.redis.primary(KEY);
        const node = victim === 'the primary' ? primary : await aReplicaOf(cluster, primary);
        await node[fault]();
        const began = performance.now();
        await waitFor('selling to resume', buy, { timeoutMs: 30_000 });
        const stallMs = Math.round(performance.now() - began);
        t.ok(stallMs < RESUMES_WITHIN_MS, `${stallMs} ms after the ${fault}`);
        await node[repair]();
        await cluster.redis.whole();
      }
      t.same(
        (await api.orders('drop')).map(({ orderId }) => orderId),
        acknowledged,
      );
    });
  }
}
