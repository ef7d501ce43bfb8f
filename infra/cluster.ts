/** What the load tester knows of a cluster, besides HTTP. The native and Docker drivers both implement it. */

export const DRIVERS = ['native', 'docker'] as const;
export const REDIS_MODES = ['single', 'sentinel', 'cluster'] as const;
export const EXTRAS = ['zookeeper', 'postgres'] as const;

export type Driver = (typeof DRIVERS)[number];
export type RedisMode = (typeof REDIS_MODES)[number];
export type Extra = (typeof EXTRAS)[number];
export type Role = 'nginx' | 'replica' | 'data' | 'lock' | 'sentinel' | 'sink' | Extra;

export interface ClusterOptions {
  replicas: number;
  redis?: RedisMode;
  with?: Extra[];
  /** Runs the order sink too, and so PostgreSQL. */
  sink?: boolean;
  /** Modules whose default export is a `defineStrategy`, loaded by every replica. */
  strategyFiles?: string[];
  /** Further `SECKILL_*` settings for the replicas and nginx. */
  env?: Record<string, string>;
  /** Gives up a start that is under way, and leaves nothing behind. */
  signal?: AbortSignal;
}

export interface ClusterProcess {
  /** Stable across restarts: `nginx`, `replica-1`, `data-1`, `lock-1`. A replica's trace carries the same name. */
  readonly name: string;
  readonly role: Role;
  /** Ends the process and resolves once it is gone. It stays down until `start`. */
  kill(signal?: 'SIGKILL' | 'SIGTERM'): Promise<void>;
  /**
   * Starts a killed process from its files, and resolves once it is ready. A lock node has none, and starts empty.
   * A primary that has replicas waits for one to take over, and returns as a replica.
   */
  start(): Promise<void>;
  /** Stops the process with its sockets open. */
  freeze(): Promise<void>;
  resume(): Promise<void>;
  /** Calls `listener` with each line logged from now on, across restarts. Returns the way to stop listening. */
  onLog(listener: (line: string) => void): () => void;
}

/** What can be done to the data Redis besides killing and freezing it. A `key` matters only on Redis Cluster. */
export interface RedisControl {
  /** The data node that takes the writes to `key`. During a failover, waits for the new one. */
  primary(key: string): Promise<ClusterProcess>;
  /**
   * Waits for writes to reach the primary, lets them run, and closes their connections before any reply has left.
   * Resolves with the number of connections cut; rejects if no write came.
   */
  cutConnections(key: string): Promise<number>;
  /** Cuts the primary off from its replicas, and from nobody else. That lasts until `heal`, or the primary's death. */
  cutOffReplicas(key: string): Promise<{ primary: ClusterProcess; heal: () => Promise<void> }>;
  /** Migrates the slot of `key` to another primary, one key at a time. Redis Cluster only. */
  moveSlot(key: string): Promise<{ from: ClusterProcess; to: ClusterProcess }>;
  /** Resolves once every data node is up and in step with its primary, so that a failover is possible again. */
  whole(): Promise<void>;
}

export interface Cluster {
  readonly driver: Driver;
  /** nginx, such as `http://127.0.0.1:8080`. */
  readonly url: string;
  readonly operatorToken: string;
  readonly buyerSecret: string;
  /** Versions of what runs, by program, for the report. */
  readonly versions: Record<string, string>;
  readonly redis: RedisControl;
  processes(role?: Role): ClusterProcess[];
  /** Where this machine reaches a running replica, Redis or PostgreSQL, password included. A restart may change it. */
  urlOf(process: ClusterProcess): Promise<string>;
  /** Ends every process, and removes the data unless the caller supplied its folder. */
  stop(): Promise<void>;
}
