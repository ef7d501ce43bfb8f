import type { Redis } from 'ioredis';
import { fault } from '../errors.js';
import { Replication } from './replication.js';

/** Replies with which Redis refuses a command, or a script's first write. */
const REFUSED =
  /\b(OOM|READONLY|LOADING|NOREPLICAS|MISCONF|BUSY|MASTERDOWN|CLUSTERDOWN|BADFORMAT|MOVED|ASK|TRYAGAIN)\b/;

/** `durable-read` answers only with what a failover cannot take back. */
export type Access = 'read' | 'durable-read' | 'write';

export type Command<Reply> = (client: Redis) => Promise<Reply>;

/** One connection to one Redis node, which says of every failure whether the command can have taken effect. */
export class RedisNode {
  #isCorked = false;
  readonly #replication?: Replication;

  constructor(
    readonly client: Redis,
    waitsForReplicas: boolean,
  ) {
    this.#replication = waitsForReplicas ? new Replication(client) : undefined;
  }

  get isReady(): boolean {
    return this.client.status === 'ready' && this.client.stream.writable;
  }

  async lacksReplica(): Promise<boolean> {
    await this.#replication?.recount('');
    return this.#replication?.lacksReplica ?? false;
  }

  async send<Reply>(access: Access, command: Command<Reply>): Promise<Reply> {
    const failure = access === 'write' ? 'outcome_unknown' : 'unavailable';
    const replication = access === 'read' ? undefined : this.#replication;
    // Nothing could be acknowledged, and a unit would be taken all the same.
    if (replication?.lacksReplica && this.isReady && (await this.lacksReplica())) {
      throw fault('unavailable', new Error('Redis has no replica to wait for'));
    }
    if (!this.isReady) throw fault('unavailable', new Error('Redis is not connected'));
    if (replication?.isInDoubt) throw fault('unavailable', new Error("One of Redis's replicas has just left"));
    const socket = this.client.stream;
    this.#corkForThisTurn();
    let reply: Reply;
    try {
      reply = await command(this.client);
    } catch (error) {
      const { name, message } = error as Error;
      // ioredis attaches the command to its errors, and with it buyers and keys, which do not belong in a log.
      throw fault(name === 'ReplyError' && REFUSED.test(message) ? 'unavailable' : failure, new Error(message));
    }
    if (replication && !(await replication.confirm(socket))) {
      throw fault(failure, new Error("Redis's replicas did not acknowledge the write"));
    }
    return reply;
  }

  close(): void {
    this.#replication?.close();
    this.client.disconnect();
  }

  /** The first command of a turn goes out at once, and those that follow it share one system call. */
  #corkForThisTurn(): void {
    if (this.#isCorked) return;
    const socket = this.client.stream;
    this.#isCorked = true;
    queueMicrotask(() => socket.cork());
    setImmediate(() => {
      this.#isCorked = false;
      socket.uncork();
    });
  }
}
