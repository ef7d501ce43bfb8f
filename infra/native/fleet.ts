import { EventEmitter } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Role } from '../cluster.js';
import { claimFreePort, type PortClaim } from './ports.js';
import { NativeProcess, type ProcessSpec } from './process.js';
import { makeTempFolder } from './reaper.js';

/** Each group has left before the next is told to, so requests in hand finish and no sentinel starts a failover. */
const STOP_ORDER: Role[][] = [['sink', 'nginx'], ['replica'], ['sentinel'], ['data', 'lock', 'zookeeper', 'postgres']];

/** The processes, ports and folder of one run, which end together. */
export class Fleet extends EventEmitter<{ added: [NativeProcess] }> {
  readonly folder: string;
  readonly #temporary?: ReturnType<typeof makeTempFolder>;
  readonly #processes: NativeProcess[] = [];
  readonly #releases: (() => void)[] = [];
  readonly #stopping = new AbortController();
  #stopped?: Promise<void>;

  /** Without a folder, a temporary one is made, and removed at the end. */
  constructor(folder?: string) {
    super();
    this.folder = folder === undefined ? (this.#temporary = makeTempFolder()).path : resolve(folder);
  }

  /** Aborted once the fleet begins to stop. */
  get signal(): AbortSignal {
    return this.#stopping.signal;
  }

  subfolder(name: string): string {
    this.signal.throwIfAborted();
    const path = join(this.folder, name);
    mkdirSync(path, { recursive: true, mode: 0o700 });
    return path;
  }

  /** Runs `release` when every process has ended. */
  defer(release: () => void): void {
    if (this.signal.aborted) release();
    else this.#releases.push(release);
  }

  hold(claim: PortClaim): number {
    this.defer(claim.release);
    return claim.port;
  }

  async freePort(offsets?: number[]): Promise<number> {
    return this.hold(await claimFreePort(offsets));
  }

  freePorts(count: number, offsets?: number[]): Promise<number[]> {
    return Promise.all(Array.from({ length: count }, () => this.freePort(offsets)));
  }

  add(spec: ProcessSpec): NativeProcess {
    this.signal.throwIfAborted();
    const added = new NativeProcess(spec);
    this.#processes.push(added);
    this.emit('added', added);
    return added;
  }

  processes(role?: Role): NativeProcess[] {
    return this.#processes.filter((each) => role === undefined || each.role === role);
  }

  stop(): Promise<void> {
    return (this.#stopped ??= this.#stop());
  }

  async #stop(): Promise<void> {
    this.#stopping.abort(new Error('the cluster was stopped'));
    // Nothing is gained by waiting for processes whose data is about to be removed.
    const signal = this.#temporary ? 'SIGKILL' : 'SIGTERM';
    for (const roles of STOP_ORDER) {
      await Promise.all(roles.flatMap((role) => this.processes(role)).map((each) => each.retire(signal)));
    }
    await this.#temporary?.remove();
    for (const release of this.#releases) release();
  }
}

export interface Running {
  folder: string;
  processes: (role?: Role) => NativeProcess[];
  stop: () => Promise<void>;
}

/** Runs `launch` on a fleet of its own. If it fails, whatever it had started is stopped. */
export async function startFleet<T>(
  launch: (fleet: Fleet) => Promise<T>,
  { folder, signal }: { folder?: string; signal?: AbortSignal } = {},
): Promise<T & Running> {
  signal?.throwIfAborted();
  const fleet = new Fleet(folder);
  const giveUp = (): void => void fleet.stop();
  signal?.addEventListener('abort', giveUp);
  try {
    const launched = await launch(fleet);
    signal?.throwIfAborted();
    return { ...launched, folder: fleet.folder, processes: (role) => fleet.processes(role), stop: () => fleet.stop() };
  } catch (error) {
    await fleet.stop();
    throw signal?.aborted ? signal.reason : error;
  } finally {
    signal?.removeEventListener('abort', giveUp);
  }
}

export async function startAll(processes: NativeProcess[]): Promise<void> {
  await Promise.all(processes.map((each) => each.start()));
}
