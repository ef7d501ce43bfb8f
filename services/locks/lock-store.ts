import { LockReplicationError } from './errors.js';
import { Keys } from './eval-sha.js';
import { Script } from './script.js';
import type { Session } from './session.js';
import { Refusal } from './waiting-rooms.js';

const acquire = new Script<['granted', number, number] | ['refused', number]>('state', 'fence', 'acquire');
const acquireIdle = new Script<number | string | null>('fence', 'acquire-idle');
const releaseIdle = new Script<0 | 1>('release-idle');
const renew = new Script<'renewed' | 'lost'>('state', 'renew');
const release = new Script<'released' | 'lost'>('state', 'receipt', 'release');
const forceUnlock = new Script<'released' | 'free'>('state', 'receipt', 'force-unlock').keepingItsPlace();
const countHeld = new Script<number>('state', 'count-held');

/** WAIT blocks the user's connection, so it is kept short. */
const REPLICATION_MS = 1000;

export type Side = 'exclusive' | 'shared';

export interface Request {
  ticket: string;
  leaseMs: number;
  /** How long a refused ticket keeps its place in the queue; 0 takes none. */
  placeMs: number;
  /** How many fences to reserve for hand-offs. */
  spareFences: number;
  /** The ticket of a write lock that the same owner holds. */
  writer?: string | undefined;
}

export interface Granted {
  fence: number;
  spareFences: number;
}

/** One name's state in Redis, as lua/state.lua describes it. Only this class knows those scripts' arguments. */
export class LockStore {
  readonly #session: Session;
  readonly #keys: Keys;
  readonly #lastFence: string;
  readonly #acquireIdleKeys: Keys;
  readonly #releaseIdleKeys: Keys;

  constructor(
    session: Session,
    readonly name: string,
    readonly key: string,
  ) {
    this.#session = session;
    const shares = `${key}:shares`;
    const queue = `${key}:queue`;
    this.#lastFence = `${key}:fence`;
    this.#keys = new Keys([key, shares, `${key}:taken`, queue, `${key}:deadlines`]);
    this.#acquireIdleKeys = new Keys([key, shares, queue, this.#lastFence]);
    this.#releaseIdleKeys = new Keys([key, queue]);
  }

  /** Where `session.owned` has what `owner` holds of this lock. */
  ownerKey(side: Side, owner: string): string {
    return `${side} ${owner.length} ${owner} ${this.key}`;
  }

  /** `permits` of 0 asks for the lock alone. */
  newTicket(fair: boolean, permits: number, capacity: number): string {
    return `${fair ? 'fair' : 'unfair'}:${permits}:${capacity}:${this.#session.newId()}`;
  }

  async acquire({ ticket, leaseMs, placeMs, spareFences, writer }: Request): Promise<Granted | Refusal> {
    const args = [ticket, leaseMs, placeMs, spareFences, writer ?? ''].map(String);
    const reply = await acquire.run(this.#session.redis, this.#keys, args, this.#lastFence);
    if (reply[0] === 'refused') return new Refusal(Number(reply[1]));
    return { fence: Number(reply[1]), spareFences: Number(reply[2]) };
  }

  /** Resolves to the fence, or to `null` if anyone holds or waits. */
  acquireIdle(ticket: string, leaseMs: number): Promise<number | string | null> {
    return acquireIdle.run(this.#session.redis, this.#acquireIdleKeys, [ticket, String(leaseMs)]);
  }

  /** Resolves to whether the ticket still holds. */
  async renew(ticket: string, leaseMs: number): Promise<boolean> {
    const { redis, waitReplicas } = this.#session;
    const args = [ticket, String(leaseMs)];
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

  /** The same, for a grant of `acquireIdle`. */
  releaseIdle(ticket: string): Promise<boolean> {
    return this.#session.runOnce(releaseIdle, this.#releaseIdleKeys, [ticket]).then((held) => Number(held) === 1);
  }

  async forceUnlock(side: Side): Promise<boolean> {
    return (await this.#session.runOnce(forceUnlock, this.#keys, [this.#session.newId(), side])) === 'released';
  }

  async countHeld(side: Side): Promise<number> {
    return Number(await countHeld.run(this.#session.redis, this.#keys, [side]));
  }
}
