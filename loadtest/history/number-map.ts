const pageSize = 1024;

/** A map for keys that are counted out one by one, as buyers and orders are: eight bytes an entry, where Map needs fifty. */
export class NumberMap {
  readonly #pages = new Map<number, Float64Array>();

  get(key: number): number | undefined {
    const page = Math.floor(key / pageSize);
    const value = this.#pages.get(page)?.[key - page * pageSize];
    return Number.isNaN(value) ? undefined : value;
  }

  set(key: number, value: number | undefined): void {
    const page = Math.floor(key / pageSize);
    if (!this.#pages.has(page)) this.#pages.set(page, new Float64Array(pageSize).fill(NaN));
    this.#pages.get(page)![key - page * pageSize] = value ?? NaN;
  }

  /** Adds to a count that starts at zero, and gives the sum. */
  add(key: number, amount: number): number {
    const sum = (this.get(key) ?? 0) + amount;
    this.set(key, sum);
    return sum;
  }
}
