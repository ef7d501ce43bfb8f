export interface LocksOptions {
  /** Begins every key and channel, after the client's own `keyPrefix`. Default `locks:`. */
  prefix?: string | undefined;
  /** The lease of a lock taken without `leaseMs`, renewed each third. Default 30,000. */
  watchdogMs?: number | undefined;
  /** How many Redis replicas must have a grant or a renewal before it counts. Default 0. */
  waitReplicas?: number | undefined;
}

export interface WaitOptions {
  /** How long to wait. Without it a wait has no end, except in `tryAcquire`, which does not wait. */
  waitMs?: number | undefined;
  /** Ends the wait, which rejects with the signal's reason. It does nothing to a lock once granted. */
  signal?: AbortSignal | undefined;
}

export interface AcquireOptions extends WaitOptions {
  /** A fixed lease. Without it a watchdog renews the lease until release. */
  leaseMs?: number | undefined;
  /** The `owner` of a handle from the same `createLocks`, to re-enter its lock. */
  owner?: string | undefined;
}

export interface SemaphoreOptions extends AcquireOptions {
  /** How many permits to take, all or none. Default 1. */
  permits?: number | undefined;
}

export interface CacheOptions extends WaitOptions {
  ttlMs: number;
}

export interface LockHandle extends AsyncDisposable {
  /** Grows with every grant of this name. A store that refuses a lower fence is safe from a frozen holder. */
  readonly fence: number;
  readonly owner: string;
  /** Aborts with a `LockLostError` when the lock is lost. */
  readonly signal: AbortSignal;
  /** Makes the lease last at least `leaseMs` from now; by default, as long as it was first given. */
  readonly extend: (leaseMs?: number) => Promise<void>;
  /** Rejects with `LockLostError` if the lock was lost. A second call does nothing. */
  readonly release: () => Promise<void>;
}

export interface MultiLockHandle extends LockHandle {
  readonly fences: Readonly<Record<string, number>>;
}

export interface Lock<Handle extends LockHandle = LockHandle, Options extends AcquireOptions = AcquireOptions> {
  /** Acquires, calls `work`, and releases however it ends. */
  run<T>(work: (handle: Handle) => T | PromiseLike<T>, options?: Options): Promise<T>;
  acquire(options?: Options): Promise<Handle>;
  /** Resolves to `null` where `acquire` would time out. */
  tryAcquire(options?: Options): Promise<Handle | null>;
  isLocked(): Promise<boolean>;
  /** Takes the lock from whoever holds it, and resolves to whether anyone did. */
  forceUnlock(): Promise<boolean>;
}

export type MultiLock = Lock<MultiLockHandle>;

export interface ReadWriteLock {
  readonly read: Lock;
  readonly write: Lock;
}

export interface Semaphore extends Lock<LockHandle, SemaphoreOptions> {
  availablePermits(): Promise<number>;
}

export interface Latch {
  /** Resolves to `false`, and changes nothing, while an earlier count is above zero. */
  set(count: number): Promise<boolean>;
  /** Resolves to the count that is left. */
  countDown(): Promise<number>;
  count(): Promise<number>;
  /** Sets the count to zero, which lets every waiter go. */
  open(): Promise<void>;
  /** Resolves when the count reaches zero; at once if it is zero or unset. */
  wait(options?: WaitOptions): Promise<void>;
}

export interface Locks extends AsyncDisposable {
  lock(name: string): Lock;
  /** The same lock as `lock(name)`, granted in order of arrival at Redis. */
  fairLock(name: string): Lock;
  readWriteLock(name: string): ReadWriteLock;
  /** All or none of several locks, each a name or a lock, which may come from another `createLocks`. */
  multiLock(members: readonly (string | Lock)[]): MultiLock;
  semaphore(name: string, permits: number): Semaphore;
  latch(name: string): Latch;
  /** Cache-aside for JSON values: on a miss one caller runs `load`, and the others wait for its result. */
  cached<T>(key: string, load: () => T | PromiseLike<T>, options: CacheOptions): Promise<T>;
  /** Removes a cached value. A load that is under way will not be stored. */
  invalidate(key: string): Promise<void>;
  /** Ends every wait and stops renewing. The Redis client stays open. */
  close(): Promise<void>;
}
