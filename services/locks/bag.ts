export interface Bagged {
  /** Its place in the one bag that it is in, or -1. */
  bagIndex: number;
}

/** A set for members that come and go at once. A long-lived `Set` rehashes then, which costs 2 µs a lock. */
export class Bag<T extends Bagged> {
  readonly #members: T[] = [];

  get members(): readonly T[] {
    return this.#members;
  }

  add(member: T): void {
    member.bagIndex = this.#members.push(member) - 1;
  }

  delete(member: T): void {
    if (member.bagIndex < 0) return;
    const last = this.#members.pop()!;
    if (last !== member) this.#members[(last.bagIndex = member.bagIndex)] = last;
    member.bagIndex = -1;
  }

  /** A copy, for a loop that may delete. */
  toArray(): T[] {
    return [...this.#members];
  }
}
