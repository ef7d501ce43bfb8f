import type { Redis } from 'ioredis';
import { fault } from '../errors.js';
import { GroupCommit } from '../group-commit.js';

const WAIT_MS = 1000;

/** Replies with which Redis refuses a command, or a script's first write. */
const REFUSED =
  /\b(OOM|READONLY|LOADING|NOREPLICAS|MISCONF|BUSY|MASTERDOWN|CLUSTERDOWN|BADFORMAT|MOVED|ASK|TRYAGAIN)\b/;

export type Command<Reply> = (client: Redis) => Promise<Reply>;

/** One connection to one Redis node, which says of every failure whether the command can have taken effect. */
export class RedisNode {
  #replicaCount = 1;
  #isCorked = false;
  /** Writes that were answered together share one WAIT. Each item is the socket that its write went out on. */
  readonly #waits = new GroupCommit<unknown, boolean>(async (sockets) => {
    const socket = this.client.stream;
    const isReplicated = await this.#everyReplicaHasOurWrites();
    return sockets.map((writtenOn) => isReplicated && writtenOn === socket && socket === this.client.stream);
  });

  constructor(readonly client: Redis) {}

  get isReady(): boolean {
    return this.client.status === 'ready' && this.client.stream.writable;
  }

  /** `failure` is what a lost reply means: `unavailable` for a read, `outcome_unknown` for a write. */
  async send<Reply>(
    command: Command<Reply>,
    failure: 'unavailable' | 'outcome_unknown',
    wait: boolean,
  ): Promise<Reply> {
    if (!this.isReady) throw fault('unavailable', new Error('Redis is not connected'));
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
    if (wait && !(await this.#waits.add('', socket).catch(() => false))) {
      throw fault(failure, new Error("Redis's replicas did not acknowledge the write"));
    }
    return reply;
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

  async #everyReplicaHasOurWrites(): Promise<boolean> {
    const asked = this.#replicaCount;
    const [acknowledged, info] = await Promise.all([this.client.wait(asked, WAIT_MS), this.client.info('replication')]);
    this.#replicaCount = Math.max(1, info.match(/state=online/g)?.length ?? 0);
    if (acknowledged >= this.#replicaCount) return true;
    // A replica that joined since the last call was not waited for.
    return this.#replicaCount > asked && this.#everyReplicaHasOurWrites();
  }
}
