const rowsPerChunk = 4096;

type Cell = number | string | undefined;

/**
 * An append-only list of flat records, at eight bytes a field and outside the JavaScript heap.
 * A `word` field holds one of a few distinct strings.
 */
export class PackedList<Row extends Partial<Record<keyof Row, Cell>>> implements Iterable<Row> {
  readonly #fields: [keyof Row, 'number' | 'word'][];
  readonly #chunks: Float64Array[] = [];
  readonly #words: string[] = [];
  #length = 0;

  constructor(fields: Record<keyof Row, 'number' | 'word'>) {
    this.#fields = Object.entries(fields) as [keyof Row, 'number' | 'word'][];
  }

  get length(): number {
    return this.#length;
  }

  push(row: Row): void {
    let offset = (this.#length++ % rowsPerChunk) * this.#fields.length;
    if (offset === 0) this.#chunks.push(new Float64Array(rowsPerChunk * this.#fields.length));
    const chunk = this.#chunks.at(-1)!;
    for (const [field] of this.#fields) chunk[offset++] = this.#pack(row[field]);
  }

  *[Symbol.iterator](): Iterator<Row> {
    for (let index = 0; index < this.#length; index++) {
      const chunk = this.#chunks[Math.floor(index / rowsPerChunk)]!;
      let offset = (index % rowsPerChunk) * this.#fields.length;
      const row: Partial<Record<keyof Row, Cell>> = {};
      for (const [field, kind] of this.#fields) {
        const value = chunk[offset++]!;
        if (!Number.isNaN(value)) row[field] = kind === 'word' ? this.#words[value] : value;
      }
      yield row as Row;
    }
  }

  #pack(cell: Cell): number {
    if (typeof cell !== 'string') return cell ?? NaN;
    const known = this.#words.indexOf(cell);
    return known >= 0 ? known : this.#words.push(cell) - 1;
  }
}
