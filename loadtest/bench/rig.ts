import { fileURLToPath } from 'node:url';
import { startNativeCluster, type NativeCluster, type NativeOptions } from '../../infra/native/index.js';
import { Operator } from '../operator.js';

const baseline = (name: string): string => fileURLToPath(new URL(`./baselines/${name}.js`, import.meta.url));

/** The baselines sell at a path that nginx simply passes on, so they do not pay for a cache that they cannot use. */
const SITES = {
  seckill: { path: '/kill' },
  extras: { path: '/kill', with: ['zookeeper', 'postgres'] },
  sentinel: { path: '/kill', redis: 'sentinel' },
  floor: { path: '/buy', replicaScript: baseline('floor') },
  lean: { path: '/buy', replicaScript: baseline('lean') },
} satisfies Record<string, Partial<NativeOptions> & { path: string }>;

export type SiteName = keyof typeof SITES;

export interface Site {
  cluster: NativeCluster;
  operator: Operator;
  path: string;
}

export interface BenchOptions {
  rounds: number;
  seconds: number;
  /** The size of the large sale in `growth`. */
  orders: number;
}

/** The clusters of one benchmark: each has nginx, two replicas and a Redis of its own, and starts when first asked for. */
export class Rig {
  readonly #sites = new Map<SiteName, Site>();
  #salesMade = 0;

  constructor(readonly options: BenchOptions) {}

  async site(name: SiteName = 'seckill'): Promise<Site> {
    let site = this.#sites.get(name);
    if (!site) {
      const cluster = await startNativeCluster({ replicas: 2, ...SITES[name] });
      this.#sites.set(name, (site = { cluster, operator: new Operator(cluster), path: SITES[name].path }));
    }
    return site;
  }

  /** wrk adds a number to it, to make the id of a sale. */
  newSalePrefix(): string {
    return `s${++this.#salesMade}-`;
  }

  async stop(): Promise<void> {
    await Promise.all(
      [...this.#sites.values()].map(({ cluster, operator }) => operator.close().then(() => cluster.stop())),
    );
  }
}
