import { LockLostError, LockTimeoutError } from './errors.js';
import type { AcquireOptions, Lock, LockHandle } from './types.js';
import { callback, check } from './validate.js';

/** `run` and `tryAcquire`, for anything that can `acquire`. */
export abstract class BaseLock<Handle extends LockHandle, Options extends AcquireOptions> implements Lock<
  Handle,
  Options
> {
  abstract acquire(options?: Options): Promise<Handle>;
  abstract isLocked(): Promise<boolean>;
  abstract forceUnlock(): Promise<boolean>;

  async tryAcquire(options?: Options): Promise<Handle | null> {
    if (typeof options !== 'object' && options !== undefined) return this.acquire(options);
    try {
      return await this.acquire({ ...options, waitMs: options?.waitMs ?? 0 } as Options);
    } catch (error) {
      if (error instanceof LockTimeoutError && error !== options?.signal?.reason) return null;
      throw error;
    }
  }

  async run<T>(work: (handle: Handle) => T | PromiseLike<T>, options?: Options): Promise<T> {
    check('work', work, callback);
    const handle = await this.acquire(options);
    let result: T;
    try {
      result = await work(handle);
    } catch (cause) {
      // A loss outranks the callback's error, which it may have caused. A Redis failure does not.
      await handle.release().catch((error: unknown) => {
        if (error instanceof LockLostError && error !== cause) {
          throw new LockLostError(error.lockName, error.reason, { cause });
        }
      });
      throw cause;
    }
    await handle.release();
    return result;
  }
}
