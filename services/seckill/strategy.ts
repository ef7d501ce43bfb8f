/** `seckill/strategy`: what a strategy is given, and what it gives back. */
import type { Redis } from 'ioredis';
import type { Locks } from '../locks/index.js';
import { refusal, type Refusal } from './errors.js';
import type { Lab, OrderRecord } from './store/records.js';

export const conditions = ['one-replica', 'replicas', 'slow-holder', 'frozen-holder', 'lost-lock'] as const;
export type Condition = (typeof conditions)[number];

export const needs = ['lock-nodes', 'zookeeper', 'postgres'] as const;
export type Need = (typeof needs)[number];

export type Trace = (
  step: 'locked' | 'read' | 'working' | 'wrote' | 'released',
  details?: { stock?: number; foreign?: boolean },
) => void;

/** A sale as one purchase sees it. */
export interface Sale {
  readonly id: string;
  readonly incarnation: string;
  /** Unique to this sale, even among those that had its id before: the name for its lock or queue. */
  readonly key: string;
  readonly revision: number;
  readonly holdSeconds?: number;
  /** The sale's `lab` settings, or their defaults. */
  readonly lab: Lab;
  /** The variant whose stock `store.read` gives, or ''. */
  readonly variant: string;
  /** Present on a sale with `lab`. */
  readonly trace?: Trace;
}

/** One request to buy. `buyer`, `key` and `variant` are empty where there is none. */
export interface Purchase {
  readonly id: string;
  readonly buyer: string;
  readonly key: string;
  readonly quantity: number;
  readonly variant: string;
  /** The last moment at which it may buy, by Redis's clock. */
  readonly deadlineMs: number;
  /** Aborts when the client hangs up or the request has waited its 3 s: stop waiting then, and answer `busy`. */
  readonly signal: AbortSignal;
  /** Present on a sale with `lab`. */
  trace?: Trace;
  /** Set by the store once the request has bought, or may have. Whatever the strategy does next, this is the answer. */
  binding?: Outcome;
  lockWaitMs?: number;
}

export interface Won {
  code: 'won';
  incarnation: string;
  order: OrderRecord;
  stock: number;
  sold: number;
}

/** `conflict` marks the `busy` with which the store refuses an outdated `version` or `fence`. */
export type Outcome = Won | (Refusal & { conflict?: true });

export const busy: Outcome = refusal('busy');

export interface Reading {
  stock: number;
  /** Grows with every change to the sale. */
  version: number;
  /** The stock of each segment, on a sale whose strategy is `segmented`. */
  segments: number[];
}

export interface Guards {
  /** Judge by this stock, as it was read, and not by the live figure. */
  seen?: number;
  /** Refuse if the sale has changed since it had this version. */
  version?: number;
  /** On a read, shut out lower fences; on a write, refuse if a higher one has read. */
  fence?: number;
  /** Read, or take from, this segment alone. */
  segment?: number;
  /** Let a few requests go to Redis in one call with those of other sales. */
  mayShareCall?: boolean;
}

export interface Store {
  read(sale: Sale, options?: Pick<Guards, 'fence' | 'segment'>): Promise<Reading>;
  /** Applies the sale's rules to each request in turn, in one step of Redis. */
  settle<Requests extends Purchase[]>(
    sale: Sale,
    requests: [...Requests],
    guards?: Guards,
  ): Promise<{ [Index in keyof Requests]: Outcome }>;
}

/** All but `store` can be used only by a strategy that lists the matching need. */
export interface StrategyDeps {
  store: Store;
  /** The first lock node. */
  lockNode: Redis;
  lockNodes: Redis[];
  /** The lock toolkit on the first lock node, with the sale's lease as its watchdog's. */
  locksFor: (sale: Sale) => Locks;
  zookeeperUrl: string;
  postgresUrl: string;
}

export interface Strategy {
  buy(sale: Sale, request: Purchase): Promise<Outcome | [Outcome]>;
  close?(): Promise<void> | void;
}

export interface StrategyDefinition {
  name: string;
  summary: string;
  needs?: Need[];
  /** The conditions under which it promises not to oversell. */
  safeUnder: Condition[];
  /** Whether nginx may answer `sold_out` for it. */
  edgeCached?: boolean;
  /** Whether its sales split their stock into `lab.segments` parts. */
  segmented?: boolean;
  /** Called once on each replica, at the strategy's first use. */
  create(deps: StrategyDeps): Strategy | Promise<Strategy>;
}

export function defineStrategy(definition: StrategyDefinition): StrategyDefinition {
  return definition;
}
