import { LockReplicationError } from './errors.js';
import { Script } from './script.js';
import type { Session } from './session.js';
import { Refusal } from './waiting-rooms.js';

const acquire = new Script<number | string | ['refused', number]>('state', 'acquire');
const renew = new Script<'renewed' | 'lost'>('state', 'renew');
const release = new Script<'released' | 'lost'>('state', 'receipt', 'release');
const forceUnlock = new Script<'released' | 'free'>('state', 'receipt', 'force-unlock');
const countHeld = new Script<number>('state', 'count-held');

/** WAIT blocks the user's connection, so it is kept short. */
const REPLICATION_MS = 1000;

export type Side = 'exclusive' | 'shared';

export interface Request {
  ticket: string;
  leaseMs: number;
  /** How long a refused ticket keeps its place in the queue; 0 takes none. */
  placeMs: number;
  fences: number;
  /** The ticket of a write lock that the same owner holds. */
  writer?: string | undefined;
}

/** One name's state in Redis, as lua/state.lua describes it. Only this class knows those scripts' arguments. */
export class LockStore {
  readonly #session: Session;
  readonly #keys: readonly string[];
  readonly #lastFence: string;

  constructor(
    session: Session,
    readonly name: string,
    readonly key: string,
  ) {
    this.#session = session;
    this.#keys = [key, `${key}:shares`, `${key}:taken`, `${key}:queue`, `${key}:deadlines`];
    this.#lastFence = `${key}:fence`;
  }

  /** `permits` of 0 asks for the lock alone. */
  newTicket(fair: boolean, permits: number, capacity: number): string {
    return `${fair ? 'fair' : 'unfair'}:${permits}:${capacity}:${this.#session.newId()}`;
  }

  /** Resolves to the first of the reserved fences. */
  async acquire({ ticket, leaseMs, placeMs, fences, writer }: Request): Promise<number | Refusal> {
    const args = writer ? [ticket, leaseMs, placeMs, fences, writer] : [ticket, leaseMs, placeMs, fences];
    const reply = await acquire.run(this.#session.redis, [...this.#keys, this.#lastFence], args);
    return Array.isArray(reply) ? new Refusal(Number(reply[1])) : Number(reply);
  }

  /** Resolves to whether the ticket still holds. */
  async renew(ticket: string, leaseMs: number): Promise<boolean> {
    const { redis, waitReplicas } = this.#session;
    const args = [ticket, leaseMs];
    if (waitReplicas === 0) return (await renew.run(redis, this.#keys, args)) === 'renewed';

    const wanted = { replicas: waitReplicas, timeoutMs: Math.min(REPLICATION_MS, leaseMs) };
    const confirm = () => renew.runAndWait(redis, this.#keys, args, wanted);
    // A pipeline does not follow a slot that has moved. A plain call does, and teaches the client the way.
    const { reply, replicas } = await confirm().catch(() => renew.run(redis, this.#keys, args).then(confirm));
    if (reply === 'lost') return false;
    if (replicas < waitReplicas) throw new LockReplicationError(this.name, replicas, waitReplicas);
    return true;
  }

  /** Gives up a grant or a place, and resolves to whether the ticket still held. */
  async release(ticket: string): Promise<boolean> {
    return (await this.#session.runOnce(release, this.#keys, [ticket])) === 'released';
  }

  async forceUnlock(side: Side): Promise<boolean> {
    return (await this.#session.runOnce(forceUnlock, this.#keys, [this.#session.newId(), side])) === 'released';
  }

  async countHeld(side: Side): Promise<number> {
    return Number(await countHeld.run(this.#session.redis, this.#keys, [side]));
  }
}
