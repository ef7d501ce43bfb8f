/** What the load tester knows of a cluster, besides HTTP. The native and Docker drivers both implement it. */

export type RedisMode = 'single' | 'sentinel' | 'cluster';
export type Extra = 'zookeeper' | 'postgres';
export type Role = 'nginx' | 'replica' | 'data' | 'lock' | 'sentinel' | 'sink' | Extra;

export interface ClusterOptions {
  replicas: number;
  redis?: RedisMode;
  with?: Extra[];
  /** Modules whose default export is a `defineStrategy`, loaded by every replica. */
  strategyFiles?: string[];
  /** Further `SECKILL_*` settings for the replicas and nginx. */
  env?: Record<string, string>;
}

export interface ClusterProcess {
  /** Stable across restarts: `nginx`, `replica-1`, `data-1`, `lock-1`. A replica's trace carries the same name. */
  readonly name: string;
  readonly role: Role;
  /** Ends the process and resolves once it is gone. It stays down until `start`. */
  kill(signal?: 'SIGKILL' | 'SIGTERM'): Promise<void>;
  /** Starts a killed process from its files, and resolves once it is ready. */
  start(): Promise<void>;
  /** Stops the process with its sockets open. */
  freeze(): Promise<void>;
  resume(): Promise<void>;
  /** Calls `listener` with each line logged from now on, across restarts. Returns the way to stop listening. */
  onLog(listener: (line: string) => void): () => void;
}

export interface Cluster {
  readonly driver: 'native' | 'docker';
  /** nginx, such as `http://127.0.0.1:8080`. */
  readonly url: string;
  readonly operatorToken: string;
  readonly buyerSecret: string;
  /** Versions of what runs, by program, for the report. */
  readonly versions: Record<string, string>;
  processes(role?: Role): ClusterProcess[];
  /** Ends every process, and removes the data unless the caller supplied its folder. */
  stop(): Promise<void>;
}
