import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import zookeeper, { type Client } from 'node-zookeeper-client';
import { fault } from '../../errors.js';
import type { Sale } from '../../strategy.js';
import { unlessAborted, type Held } from './steps.js';

const RETRY_MS = 100;
const CONNECT_MS = 2000;
const { NO_NODE } = zookeeper.Exception;

type Done<Result> = (error: unknown, result: Result) => void;
const call = <Result>(start: (done: Done<Result>) => void): Promise<Result> => promisify(start)();
const hasCode = (error: unknown, code: number): boolean => (error as { code?: number }).code === code;
/** ZooKeeper ends the name of a sequential node with ten digits. */
const sequenceOf = (name: string): number => Number(name.slice(-10));

class Session {
  readonly client: Client;
  hasEnded = false;
  readonly #wakers = new Set<() => void>();

  constructor(address: string, sessionTimeout: number) {
    this.client = zookeeper.createClient(address, { sessionTimeout, spinDelay: RETRY_MS, retries: 0 });
    this.client.once('expired', () => this.close());
    // A watch may be lost with its connection, so every waiter looks again.
    this.client.on('state', () => this.#wakers.forEach((wake) => wake()));
    this.client.connect();
  }

  close(): void {
    this.hasEnded = true;
    this.client.close();
  }

  /** The client would queue requests without bound, and send them all when ZooKeeper came back. */
  async untilConnected(signal: AbortSignal): Promise<void> {
    const giveUpAt = performance.now() + CONNECT_MS;
    while (this.client.getState() !== zookeeper.State.SYNC_CONNECTED) {
      if (performance.now() > giveUpAt) throw fault('unavailable', new Error('ZooKeeper is not connected'));
      await sleep(10, undefined, { signal });
    }
  }

  async join(folder: string, owner: string): Promise<string> {
    const create = (): Promise<string> =>
      call((done) => this.client.create(`${folder}/${owner}-`, zookeeper.CreateMode.EPHEMERAL_SEQUENTIAL, done));
    const path = await create().catch(async (error: unknown) => {
      if (!hasCode(error, NO_NODE)) throw error;
      await call((done) => this.client.mkdirp(folder, done));
      return create();
    });
    return path.slice(folder.length + 1);
  }

  /** Each waiter watches only the node before its own, so a release wakes one of them. */
  async untilFirst(folder: string, own: string, signal: AbortSignal): Promise<void> {
    for (;;) {
      const queue = (await this.#children(folder)).sort((a, b) => sequenceOf(a) - sequenceOf(b));
      signal.throwIfAborted();
      const place = queue.indexOf(own);
      if (place < 0) throw new Error('The ZooKeeper session has ended');
      if (place === 0) return;
      let wake!: () => void;
      const woken = new Promise<void>((resolve) => this.#wakers.add((wake = resolve)));
      // Unlike `exists`, `getData` leaves no watch on a node that has gone already.
      this.client.getData(`${folder}/${queue[place - 1]}`, wake, (error) => error && wake());
      await unlessAborted(signal, woken, () => {}).finally(() => this.#wakers.delete(wake));
    }
  }

  /** A node left behind would block the sale for as long as the session lives, so this tries until one of them is gone. */
  async leave(folder: string, owner: string, known?: string): Promise<void> {
    while (!this.hasEnded) {
      try {
        // The reply to a create can be lost: then the node is found by its owner.
        const own = known ?? (await this.#children(folder)).find((name) => name.startsWith(`${owner}-`));
        if (own) await call<void>((done) => this.client.remove(`${folder}/${own}`, -1, (error) => done(error)));
        return;
      } catch (error) {
        if (hasCode(error, NO_NODE)) return;
        await sleep(RETRY_MS);
      }
    }
  }

  #children(folder: string): Promise<string[]> {
    return call((done) => this.client.getChildren(folder, done));
  }
}

/** ZooKeeper's lock recipe, with one session for each length of lease in use. */
export class ZooKeeperLocks {
  readonly #sessions = new Map<number, Session>();

  constructor(private readonly address: string) {}

  async acquire(sale: Sale, owner: string, signal: AbortSignal): Promise<Held> {
    const session = this.#sessionFor(sale.lab.leaseMs);
    await session.untilConnected(signal);
    const folder = `/seckill/${sale.id}`;
    const joining = session.join(folder, owner);
    const leave = (): Promise<void> =>
      joining.then(
        (own) => session.leave(folder, owner, own),
        () => session.leave(folder, owner),
      );
    try {
      await unlessAborted(
        signal,
        joining.then((own) => session.untilFirst(folder, own, signal)),
        () => {},
      );
    } catch (error) {
      void leave();
      throw error;
    }
    // The buyer's answer does not wait for ZooKeeper to come back.
    return { release: () => void leave() };
  }

  close(): void {
    for (const session of this.#sessions.values()) session.close();
  }

  #sessionFor(leaseMs: number): Session {
    let session = this.#sessions.get(leaseMs);
    if (!session || session.hasEnded) this.#sessions.set(leaseMs, (session = new Session(this.address, leaseMs)));
    return session;
  }
}
