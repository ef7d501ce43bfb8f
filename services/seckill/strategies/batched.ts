import { GroupCommit } from '../group-commit.js';
import { limits } from '../limits.js';
import { conditions, defineStrategy, type Outcome, type Purchase, type Sale } from '../strategy.js';

/** As safe as `atomic`, with the script call, the disk sync and the WAIT paid once for all who queued meanwhile. */
export const batched = defineStrategy({
  name: 'batched',
  summary: 'As atomic, with group commit, and with sold-out replies cached by nginx.',
  safeUnder: [...conditions],
  edgeCached: true,
  create({ store }) {
    const group = new GroupCommit<[Sale, Purchase], Outcome>(
      (batch) =>
        store.settle(
          batch[0]![0],
          batch.map(([, request]) => request),
          { mayShareCall: true },
        ),
      limits.batchSize,
    );
    return { buy: (sale, request) => group.add(sale.key, [sale, request]) };
  },
});
