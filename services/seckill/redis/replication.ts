import type { Redis } from 'ioredis';
import { GroupCommit, shareReads } from '../group-commit.js';

const WAIT_MS = 1000;
const COUNT_EVERY_MS = 1000;
/**
 * A replica that leaves may have died, or been promoted. If it was promoted, the others follow it within about a second,
 * and drop whatever they took from this primary meanwhile. So for a while after one leaves, their word is worth nothing.
 */
const DOUBT_MS = 3000;

/** Whether the writes of one connection have reached every connected replica of its primary, and at least one. */
export class Replication {
  #online = 0;
  #isDemoted = false;
  #countedAt = '';
  #doubtUntil = 0;
  readonly #timer: NodeJS.Timeout;
  /** Writes that were answered together share one WAIT. Each item is the socket that its write went out on. */
  readonly #waits = new GroupCommit<unknown, boolean>(async (sockets) => {
    const socket = this.client.stream;
    const isReplicated = await this.#wait();
    return sockets.map((writtenOn) => isReplicated && writtenOn === socket && socket === this.client.stream);
  });

  constructor(private readonly client: Redis) {
    const count = (): void => void this.#count().catch(() => {});
    client.on('ready', count);
    this.#timer = setInterval(count, COUNT_EVERY_MS);
  }

  get isInDoubt(): boolean {
    return performance.now() < this.#doubtUntil;
  }

  /** As last counted. A node that was demoted has none either, but must be asked, so that its refusal sends us on. */
  get lacksReplica(): boolean {
    return this.#online === 0 && !this.#isDemoted;
  }

  /** Callers that come together share one count. */
  readonly recount = shareReads(() => this.#count().catch(() => {}));

  confirm(writtenOn: unknown): Promise<boolean> {
    return this.#waits.add('', writtenOn).catch(() => false);
  }

  close(): void {
    clearInterval(this.#timer);
  }

  async #wait(): Promise<boolean> {
    const asked = Math.max(1, this.#online);
    const [acknowledged] = await Promise.all([this.client.wait(asked, WAIT_MS), this.#count()]);
    if (this.isInDoubt) return false;
    if (acknowledged >= Math.max(1, this.#online)) return true;
    // A replica that joined since the last count was not waited for.
    return this.#online > asked && this.#wait();
  }

  async #count(): Promise<void> {
    const info = await this.client.info('replication');
    const online = info.match(/state=online/g)?.length ?? 0;
    const address = `${this.client.stream.remoteAddress}:${this.client.stream.remotePort}`;
    if (address !== this.#countedAt) this.#doubtUntil = 0;
    else if (online < this.#online) this.#doubtUntil = performance.now() + DOUBT_MS;
    this.#countedAt = address;
    this.#online = online;
    this.#isDemoted = !info.includes('role:master');
  }
}
