/** Faults made with Redis's own commands, so that they need no firewall and are the same on every driver. */
import slotOf from 'cluster-key-slot';
import type { Cluster, ClusterProcess, RedisControl, RedisMode, Role } from '../cluster.js';
import { until } from '../until.js';
import { ask, roleOf, SENTINEL_NAME } from './admin.js';
import { clusterNodes } from './cluster-nodes.js';
import { cutConnections } from './cut-connections.js';
import { moveSlot } from './move-slot.js';
import { awaitWhole, fieldOf } from './whole.js';

const RECOVERY_MS = 60_000;

export function createRedisControl(mode: RedisMode, cluster: Pick<Cluster, 'processes' | 'urlOf'>): RedisControl {
  const urlsOf = (role: Role): Promise<string[]> =>
    Promise.all(cluster.processes(role).map((each) => cluster.urlOf(each)));

  /** The first to pass `test`. Nodes are asked together, as a frozen one takes seconds to fail. */
  function first(role: Role, test: (url: string, node: ClusterProcess) => Promise<boolean>): Promise<ClusterProcess> {
    const ifPasses = async (node: ClusterProcess): Promise<ClusterProcess> => {
      if (await test(await cluster.urlOf(node), node)) return node;
      throw new Error(`not ${node.name}`);
    };
    return Promise.any(cluster.processes(role).map(ifPasses));
  }

  async function leads(url: string, key: string): Promise<boolean> {
    if ((await roleOf(url)) !== 'master') return false;
    if (mode === 'single') return true;
    if (mode === 'cluster') {
      const slots = (await clusterNodes(url)).find(({ flags }) => flags.includes('myself'))?.slots ?? [];
      return slots.some(([from, to]) => from <= slotOf(key) && slotOf(key) <= to);
    }
    // A primary that was replaced while frozen still calls itself one.
    const identity = await ask(url, 'INFO', 'server');
    const votes = await Promise.allSettled(
      cluster.processes('sentinel').map(async (sentinel) => {
        const fields = await ask<string[]>(await cluster.urlOf(sentinel), 'SENTINEL', 'MASTER', SENTINEL_NAME);
        return identity.includes(`run_id:${fieldOf(fields, 'runid')}\r`);
      }),
    );
    return votes.filter((vote) => vote.status === 'fulfilled' && vote.value).length > votes.length / 2;
  }

  const primary = (key: string): Promise<ClusterProcess> =>
    until('a primary', () => first('data', (url) => leads(url, key)), { timeoutMs: RECOVERY_MS, everyMs: 50 });

  /** The sentinels do the same to a primary that wakes after its replacement, but take up to 20 s. */
  async function demoteDeposed(): Promise<void> {
    const current = await primary('');
    for (const node of cluster.processes('data')) {
      if (node === current || (await roleOf(await cluster.urlOf(node))) !== 'master') continue;
      // The address as the nodes know it, which under Docker is not the one that this machine uses.
      const bound = await ask<string[]>(await cluster.urlOf(current), 'CONFIG', 'GET', 'bind', 'port');
      await ask(await cluster.urlOf(node), 'REPLICAOF', fieldOf(bound, 'bind')!, fieldOf(bound, 'port')!);
    }
  }

  return {
    primary,

    cutConnections: async (key) => cutConnections(await cluster.urlOf(await primary(key))),

    async cutOffReplicas(key) {
      if (mode === 'single') throw new Error('a single Redis has no replicas to be cut off from');
      const node = await primary(key);
      const setUser = async (state: 'on' | 'off'): Promise<void> =>
        void (await ask(await cluster.urlOf(node), 'ACL', 'SETUSER', 'replication', state));
      await setUser('off');
      await ask(await cluster.urlOf(node), 'CLIENT', 'KILL', 'USER', 'replication');
      return { primary: node, heal: () => setUser('on') };
    },

    async moveSlot(key) {
      if (mode !== 'cluster') throw new Error('only Redis Cluster has slots to move');
      const from = await primary(key);
      const to = await first('data', async (url, node) => node !== from && (await roleOf(url)) === 'master');
      await moveSlot(slotOf(key), await cluster.urlOf(from), await cluster.urlOf(to));
      return { from, to };
    },

    async whole() {
      if (mode === 'sentinel') await demoteDeposed();
      await awaitWhole(
        mode,
        { data: await urlsOf('data'), sentinels: await urlsOf('sentinel') },
        undefined,
        RECOVERY_MS,
      );
    },
  };
}
