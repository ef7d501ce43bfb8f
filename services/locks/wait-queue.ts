import type { Wait } from './wait.js';

export interface Queued<Value, Detail> {
  wait: Wait;
  detail: Detail;
  resume: (value: Value) => void;
}

/** A link of a ring. One that is in no ring is its own neighbour. */
class Link<Item> {
  before: Link<Item> = this;
  after: Link<Item> = this;

  constructor(readonly item?: Item) {}

  insertBefore(other: Link<Item>): void {
    this.after = other;
    this.before = other.before;
    this.before.after = other.before = this;
  }

  unlink(): void {
    this.before.after = this.after;
    this.after.before = this.before;
    this.before = this.after = this;
  }
}

/** Callers in this process, in order of arrival. One whose wait is interrupted leaves, wherever it stands. */
export class WaitQueue<Value, Detail = void> {
  readonly #ends = new Link<Queued<Value, Detail>>();

  get isEmpty(): boolean {
    return this.#ends.after === this.#ends;
  }

  /** Resolves to what the caller is resumed with. */
  join(wait: Wait, detail: Detail): Promise<Value> {
    let link: Link<Queued<Value, Detail>> | undefined;
    return wait
      .step<Value>((resume) => (link = new Link({ wait, detail, resume })).insertBefore(this.#ends))
      .catch((error: unknown) => {
        link?.unlink();
        throw error;
      });
  }

  /** Takes out the first that still waits. */
  shift(): Queued<Value, Detail> | undefined {
    for (let first = this.#ends.after; first.item; first = this.#ends.after) {
      first.unlink();
      if (!first.item.wait.interrupted) return first.item;
    }
    return undefined;
  }
}
