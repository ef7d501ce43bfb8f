import { setTimeout as sleep } from 'node:timers/promises';
import { busy, conditions, defineStrategy } from '../strategy.js';

const MAX_TRIES = 20;

/** Never oversells, but of all who read one version only one may write: under a rush most of the work is thrown away. */
export const optimistic = defineStrategy({
  name: 'optimistic',
  summary: 'Reads a version, writes only if it is unchanged, and retries.',
  safeUnder: [...conditions],
  create: ({ store }) => ({
    async buy(sale, request) {
      for (let tries = 1; tries <= MAX_TRIES && !request.signal.aborted; tries++) {
        // The version, not the stock: stock can go down and come back between the read and the write.
        const { stock: seen, version } = await store.read(sale);
        const [outcome] = await store.settle(sale, [request], { seen, version });
        if (!('conflict' in outcome)) return outcome;
        // Losers that all came back at one moment would only meet again.
        await sleep(Math.random() * 2 * sale.lab.retryMs);
      }
      return busy;
    },
  }),
});
