import { createStream, type RotatingFileStream } from 'rotating-file-stream';

/** The stream makes a system call for each write, and would fall behind a trace that it got line by line. */
const GATHER_MS = 50;

/** A log for each process, of which the newest 10 MiB and the four before them are kept. */
export class LogFiles {
  readonly #files = new Map<string, RotatingFileStream>();
  readonly #gathered = new Map<string, string>();

  constructor(
    private readonly folder: string,
    private readonly onFailure: (name: string, error: Error) => void,
  ) {}

  write(name: string, line: string): void {
    if (this.#gathered.size === 0) setTimeout(() => this.#flush(), GATHER_MS);
    this.#gathered.set(name, `${this.#gathered.get(name) ?? ''}${line}\n`);
  }

  async close(): Promise<void> {
    this.#flush();
    await Promise.all([...this.#files.values()].map((file) => new Promise((resolve) => file.end(resolve))));
  }

  #flush(): void {
    for (const [name, text] of this.#gathered) (this.#files.get(name) ?? this.#open(name)).write(text);
    this.#gathered.clear();
  }

  #open(name: string): RotatingFileStream {
    const file = createStream(`${name}.log`, { path: this.folder, size: '10M', rotate: 4, mode: 0o600 });
    // A full disk costs the log, not the cluster.
    file.on('error', (error) => this.onFailure(name, error));
    this.#files.set(name, file);
    return file;
  }
}
