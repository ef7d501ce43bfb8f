import { setTimeout as sleep } from 'node:timers/promises';
import calculateSlot from 'cluster-key-slot';
import type { Logger } from 'pino';
import { createClient, unbracket, untilReady } from './client.js';
import { RedisNode } from './node.js';

const SLOT_REFRESH_MS = 500;

export interface RedisSettings {
  mode: 'single' | 'sentinel' | 'cluster';
  /** The server, the sentinels, or some nodes of the Cluster. The first one's credentials serve for all. */
  urls: string[];
  sentinelName?: string;
  /** Whether a write counts only once Redis's replicas have it. */
  waitsForReplicas?: boolean;
}

/** Where each key lives. */
export interface Topology {
  readonly hasSlots: boolean;
  readonly waitsForReplicas: boolean;
  nodeFor(key: string): RedisNode;
  primaries(): RedisNode[];
  /** Looks again, after a node has said that a key is not its own. */
  refresh(): Promise<void>;
  ready(waitMs: number): Promise<void>;
  close(): void;
}

export function connect(
  { mode, urls, sentinelName, waitsForReplicas = mode !== 'single' }: RedisSettings,
  log: Logger,
): Topology {
  if (mode === 'cluster') return new SlotMap(urls, waitsForReplicas, log);
  const first = new URL(urls[0]!);
  const sentinelOptions = {
    name: sentinelName,
    sentinels: urls
      .map((url) => new URL(url))
      .map((url) => ({ host: unbracket(url.hostname), port: Number(url.port || 26379) })),
    sentinelUsername: decodeURIComponent(first.username) || undefined,
    sentinelPassword: decodeURIComponent(first.password) || undefined,
    enableTLSForSentinelMode: first.protocol === 'rediss:',
    sentinelTLS: first.protocol === 'rediss:' ? {} : undefined,
    sentinelCommandTimeout: 500,
    sentinelRetryStrategy: () => 100,
    sentinelReconnectStrategy: () => 500,
    // A deposed primary may keep its sockets open: leave it when the sentinels say so, or when it refuses a write.
    failoverDetector: true,
    reconnectOnError: ({ message }: Error) => message.includes('READONLY'),
  };
  const node = new RedisNode(createClient(urls[0]!, log, mode === 'sentinel' ? sentinelOptions : {}), waitsForReplicas);
  return {
    hasSlots: false,
    waitsForReplicas,
    nodeFor: () => node,
    primaries: () => [node],
    refresh: () => Promise.resolve(),
    ready: (waitMs) => untilReady(node.client, waitMs),
    close: () => node.close(),
  };
}

/**
 * Redis Cluster. ioredis's own client for it resends a command whose reply was lost, and does not say which socket ran a
 * script, which WAIT has to share.
 */
class SlotMap implements Topology {
  readonly hasSlots = true;
  readonly #nodes = new Map<string, RedisNode>();
  readonly #seeds: RedisNode[];
  readonly #owners = new Array<RedisNode | undefined>(16_384);
  readonly #timer = setInterval(() => void this.refresh(), SLOT_REFRESH_MS);
  #refreshing?: Promise<void>;
  #turn = 0;
  #isClosed = false;

  constructor(
    private readonly urls: string[],
    readonly waitsForReplicas: boolean,
    private readonly log: Logger,
  ) {
    this.#seeds = urls
      .map((url) => new URL(url))
      .map((url) => this.#nodeAt(unbracket(url.hostname), Number(url.port || 6379)));
  }

  nodeFor(key: string): RedisNode {
    return this.#owners[calculateSlot(key)] ?? this.#seeds[0]!;
  }

  primaries(): RedisNode[] {
    return [...new Set(this.#owners)].filter((node) => node !== undefined);
  }

  refresh(): Promise<void> {
    this.#refreshing ??= this.#readSlots()
      .catch((error: Error) => this.log.debug({ problem: error.message }, 'Could not read the slots'))
      .finally(() => (this.#refreshing = undefined));
    return this.#refreshing;
  }

  async ready(waitMs: number): Promise<void> {
    const giveUpAt = performance.now() + waitMs;
    await Promise.any(this.#seeds.map((seed) => untilReady(seed.client, waitMs))).catch((all: AggregateError) => {
      throw all.errors[0];
    });
    await this.#readSlots();
    while (this.#owners.includes(undefined) || !this.primaries().every((node) => node.isReady)) {
      if (performance.now() > giveUpAt)
        throw new Error('cannot use Redis: some slots of the Cluster have no live primary');
      await sleep(20);
      await this.refresh();
    }
  }

  close(): void {
    this.#isClosed = true;
    clearInterval(this.#timer);
    for (const node of this.#nodes.values()) node.close();
  }

  /** Nodes are asked in turn, so that one with an outdated view does not mislead for long. */
  async #readSlots(): Promise<void> {
    const ready = [...this.#nodes.values()].filter((node) => node.isReady);
    const asked = ready[this.#turn++ % ready.length];
    const ranges = await asked?.client.cluster('SLOTS');
    if (!ranges?.length || this.#isClosed) return;
    for (const [first, last, primary] of ranges) {
      const [host, port] = primary!;
      this.#owners.fill(this.#nodeAt(host || asked!.client.options.host!, port), first, last + 1);
    }
    const inUse = new Set([...this.#seeds, ...this.primaries()]);
    for (const [address, node] of this.#nodes) {
      if (inUse.has(node) || node.isReady) continue;
      node.close();
      this.#nodes.delete(address);
    }
  }

  #nodeAt(host: string, port: number): RedisNode {
    const address = `${host}:${port}`;
    const node =
      this.#nodes.get(address) ??
      new RedisNode(createClient(this.urls[0]!, this.log, { host, port }), this.waitsForReplicas);
    this.#nodes.set(address, node);
    return node;
  }
}
