import { LockLostError } from './errors.js';
import type { Handle } from './handle.js';
import type { MultiLockHandle } from './types.js';

/** Releases every handle, whatever becomes of the others. A loss outranks a Redis failure. */
export async function releaseAll(handles: readonly Handle[]): Promise<void> {
  const results = await Promise.allSettled(handles.map((handle) => handle.release()));
  const errors = results.flatMap((result) => (result.status === 'rejected' ? [result.reason as Error] : []));
  const error = errors.find((candidate) => candidate instanceof LockLostError) ?? errors[0];
  if (error) throw error;
}

export class MultiHandle implements MultiLockHandle {
  /** The highest of `fences`, which grows with every grant of the same set of locks. */
  readonly fence: number;
  readonly fences: Readonly<Record<string, number>>;
  readonly #handles: readonly Handle[];
  #controller: AbortController | undefined;

  constructor(
    readonly owner: string,
    held: readonly { name: string; handle: Handle }[],
  ) {
    const byFence = held.map(({ name, handle }) => [name, handle.fence] as const).sort(([, a], [, b]) => a - b);
    this.fences = Object.fromEntries(byFence);
    this.fence = byFence.at(-1)![1];
    this.#handles = held.map(({ handle }) => handle);
  }

  get signal(): AbortSignal {
    const isNew = !this.#controller;
    const controller = (this.#controller ??= new AbortController());
    for (const { signal } of this.#handles) {
      if (signal.aborted) controller.abort(signal.reason);
      else if (isNew) signal.addEventListener('abort', () => controller.abort(signal.reason));
    }
    return controller.signal;
  }

  readonly extend = async (leaseMs?: number): Promise<void> => {
    await Promise.all(this.#handles.map((handle) => handle.extend(leaseMs)));
  };

  readonly release = (): Promise<void> => releaseAll(this.#handles);

  [Symbol.asyncDispose](): Promise<void> {
    return this.release();
  }
}
