import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';

const KEPT_LINES = 4;

/** A process's output, line by line, across its restarts. */
export class LogLines {
  readonly #listeners = new Set<(line: string) => void>();
  #latest: string[] = [];

  follow(input: Readable): void {
    createInterface({ input }).on('line', (line) => {
      if (line.trim() && this.#latest.push(line.trim()) > KEPT_LINES) this.#latest.shift();
      for (const listener of this.#listeners) listener(line);
    });
  }

  listen(listener: (line: string) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** The last lines as one, to explain a death. */
  lastWords(): string {
    return this.#latest.join(' | ') || 'it logged nothing';
  }
}
