interface Waiting<Item, Result> {
  item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/**
 * Keeps one call in flight for each key, and sends whatever queued meanwhile as the next. There is no timer: the batches
 * grow with the load. Every item goes out in a call that starts after it was added, so a shared read is never stale.
 */
export class GroupCommit<Item, Result> {
  readonly #queues = new Map<string, Waiting<Item, Result>[]>();

  /** `send` gives one result for each item, in order. */
  constructor(
    private readonly send: (items: Item[]) => Promise<Result[]>,
    private readonly maxBatch = Infinity,
  ) {}

  add(key: string, item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      const waiting = { item, resolve, reject };
      const queue = this.#queues.get(key);
      if (queue) {
        queue.push(waiting);
        return;
      }
      const first = [waiting];
      this.#queues.set(key, first);
      // Requests that were read in the same turn of the event loop join the first call.
      setImmediate(() => void this.#drain(key, first));
    });
  }

  async #drain(key: string, queue: Waiting<Item, Result>[]): Promise<void> {
    while (queue.length > 0) {
      const batch = queue.splice(0, this.maxBatch);
      try {
        const results = await this.send(batch.map((waiting) => waiting.item));
        batch.forEach((waiting, index) => waiting.resolve(results[index]!));
      } catch (error) {
        for (const waiting of batch) waiting.reject(error);
      }
    }
    this.#queues.delete(key);
  }
}

/** Lets concurrent callers with one key share a call of `read` that starts after they asked. */
export function shareReads<Result>(read: (key: string) => Promise<Result>): (key: string) => Promise<Result> {
  const group = new GroupCommit<string, Result>(async (keys) => Array<Result>(keys.length).fill(await read(keys[0]!)));
  return (key) => group.add(key, key);
}
