/** `waitMs` ran out. If Redis was out of reach at the time, that failure is the `cause`. */
export class LockTimeoutError extends Error {
  override readonly name = 'LockTimeoutError';

  constructor(subject: string, waitMs: number, options?: ErrorOptions) {
    super(`gave up waiting for "${subject}" after ${waitMs} ms`, options);
  }
}

/** The lock ended before its holder released it, so another holder may have been inside. */
export class LockLostError extends Error {
  override readonly name = 'LockLostError';

  constructor(
    readonly lockName: string,
    readonly reason: string,
    options?: ErrorOptions,
  ) {
    super(`lost the lock "${lockName}": ${reason}`, options);
  }
}

/** An owner asked for more than it holds. Two owners doing so would wait for each other for ever. */
export class LockUpgradeError extends Error {
  override readonly name = 'LockUpgradeError';

  constructor(lockName: string, held: string, wanted: string) {
    super(`this owner holds ${held} of "${lockName}" and cannot upgrade to ${wanted}: release it first`);
  }
}

/** Fewer than `waitReplicas` Redis replicas confirmed a grant or an extension, so it does not count. */
export class LockReplicationError extends Error {
  override readonly name = 'LockReplicationError';

  constructor(lockName: string, confirmed: number, needed: number) {
    super(`the lock "${lockName}" reached ${confirmed} Redis replicas in time, and waitReplicas is ${needed}`);
  }
}

export class LocksClosedError extends Error {
  override readonly name = 'LocksClosedError';

  constructor() {
    super('these locks are closed');
  }
}
