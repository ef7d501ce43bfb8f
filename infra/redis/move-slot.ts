import { ask, withRedis } from './admin.js';

const MIGRATE_MS = 10_000;

/** The steps of `redis-cli --cluster reshard`, one key at a time: for a while, a sale's keys lie on two nodes. */
export async function moveSlot(slot: number, fromUrl: string, toUrl: string): Promise<void> {
  const [fromId, toId] = await Promise.all([ask(fromUrl, 'CLUSTER', 'MYID'), ask(toUrl, 'CLUSTER', 'MYID')]);
  const { hostname, port, password } = new URL(toUrl);
  await ask(toUrl, 'CLUSTER', 'SETSLOT', slot, 'IMPORTING', fromId);
  await ask(fromUrl, 'CLUSTER', 'SETSLOT', slot, 'MIGRATING', toId);
  await withRedis(
    fromUrl,
    async (from) => {
      for (let keys; (keys = await from.cluster('GETKEYSINSLOT', slot, 1)).length > 0;) {
        const auth = ['AUTH', decodeURIComponent(password)];
        await from.call('MIGRATE', hostname, port, '', 0, MIGRATE_MS, ...auth, 'KEYS', ...keys);
      }
    },
    MIGRATE_MS,
  );
  // The new owner first: the old one redirects to it from the moment that it lets go.
  for (const url of [toUrl, fromUrl]) await ask(url, 'CLUSTER', 'SETSLOT', slot, 'NODE', toId);
}
