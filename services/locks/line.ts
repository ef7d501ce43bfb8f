import { performance } from 'node:perf_hooks';
import type { Lease } from './lease.js';
import { WaitQueue, type Queued } from './wait-queue.js';
import type { Wait } from './wait.js';

/** How often one grant may pass between local callers before other processes get their turn. */
const MAX_HAND_OFFS = 64;
/** And for how long. Beside holds that outlast this, the round trips saved are not worth another process's wait. */
const HAND_OFF_WINDOW_MS = 50;

/** A caller with a fixed lease is owed all of it, so only a watched one can take over a lease that is running. */
type Watched = boolean;
type Follower = Queued<Lease | undefined, Watched>;

/**
 * The callers of one `lock(name)` in this process. Only the one at the front asks Redis; the others inherit its grant,
 * or move to the front in turn. The line only saves work: exclusion always rests on the grant.
 */
export class Line {
  readonly #followers = new WaitQueue<Lease | undefined, Watched>();
  readonly #watchdogMs: number;
  readonly #onEmpty: () => void;
  /** The grant at the front, while it may be handed off. */
  #lease: Lease | undefined;
  #windowEndMs = 0;
  #windowTimer: NodeJS.Timeout | undefined;

  /** Whoever makes a line is at its front. */
  constructor(watchdogMs: number, onEmpty: () => void) {
    this.#watchdogMs = watchdogMs;
    this.#onEmpty = onEmpty;
  }

  /** How many fences the caller at the front should reserve for those behind it. */
  get spareFencesWanted(): number {
    return this.#followers.isEmpty ? 0 : MAX_HAND_OFFS;
  }

  /** Resolves to an inherited lease, or to nothing when the caller has reached the front. */
  follow(wait: Wait, watched: boolean): Promise<Lease | undefined> {
    const turn = this.#followers.join(wait, watched);
    this.#timeWindow();
    return turn;
  }

  /** The caller at the front has its grant. */
  onGranted(lease: Lease): void {
    if (lease.loss) return this.advance();
    lease.line = this;
    this.#lease = lease;
    this.#windowEndMs = performance.now() + HAND_OFF_WINDOW_MS;
    this.#timeWindow();
  }

  /** Passes a lease that its holder is done with to the next caller, under the next reserved fence. */
  handOff(lease: Lease): boolean {
    if (lease !== this.#lease || this.#followers.isEmpty || lease.spareFences === 0) return false;
    if (performance.now() > this.#windowEndMs || lease.leftMs < this.#watchdogMs / 2) return false;
    const next = this.#followers.shift();
    if (!next?.detail) {
      this.#moveUp(next);
      return false;
    }
    lease.spareFences--;
    lease.fence++;
    next.resume(lease);
    return true;
  }

  onEnded(lease: Lease): void {
    if (lease === this.#lease) this.advance();
  }

  /** The front is vacant: the next caller goes to ask Redis. */
  advance(): void {
    this.#moveUp(this.#followers.shift());
  }

  #moveUp(next: Follower | undefined): void {
    this.#lease = undefined;
    clearTimeout(this.#windowTimer);
    this.#windowTimer = undefined;
    if (next) next.resume(undefined);
    else this.#onEmpty();
  }

  /** Behind a long holder the next caller queues in Redis, where it gets a place and hears of a `forceUnlock`. */
  #timeWindow(): void {
    if (!this.#lease || this.#windowTimer || this.#followers.isEmpty) return;
    this.#windowTimer = setTimeout(() => this.advance(), Math.max(1, Math.ceil(this.#windowEndMs - performance.now())));
  }
}
