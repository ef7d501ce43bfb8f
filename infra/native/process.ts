import type { ChildProcess } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { delimiter } from 'node:path';
import type { ClusterProcess, Role } from '../cluster.js';
import { LogLines } from '../log-lines.js';
import { inheritedEnv } from '../replica-settings.js';
import { until } from '../until.js';
import { searchPath } from './programs.js';
import { signalGroup, spawnTied, type TiedOptions } from './reaper.js';

export interface ProcessSpec extends Pick<TiedOptions, 'sharedFd' | 'endsOwnChildren'> {
  name: string;
  role: Role;
  /** Where it listens, with its password if it has one. */
  url: string;
  command: string[];
  cwd: string;
  /** Added to this process's environment. Secrets go here: any user can read a command line. */
  env?: NodeJS.ProcessEnv;
  user?: { uid: number; gid: number };
  /** The signal on which this program leaves in good order, if not SIGTERM. */
  stopSignal?: NodeJS.Signals;
  /** How long it may take to leave before it is killed. */
  graceMs?: number;
  readyMs?: number;
  beforeStart?: (signal: AbortSignal) => void | Promise<void>;
  isReady: () => boolean | Promise<boolean>;
}

interface Life {
  /** Aborted when the process is killed or dies, which ends every wait of its start. */
  ended: AbortController;
  child?: ChildProcess;
  gone?: Promise<void>;
  ready?: Promise<void>;
}

/** Emits `died` when it ends without having been told to. */
export class NativeProcess extends EventEmitter<{ died: [how: string] }> implements ClusterProcess {
  readonly name: string;
  readonly role: Role;
  readonly url: string;
  readonly #spec: ProcessSpec;
  readonly #log = new LogLines();
  #life?: Life;
  #retired = false;
  /** Of its latest start. */
  pid = 0;

  constructor(spec: ProcessSpec) {
    super();
    ({ name: this.name, role: this.role, url: this.url } = spec);
    this.#spec = spec;
  }

  get port(): number {
    return Number(new URL(this.url).port);
  }

  start(): Promise<void> {
    if (this.#retired) return Promise.reject(new Error(`${this.name} cannot start: its cluster has stopped`));
    const previous = this.#life;
    if (previous?.ready && !previous.ended.signal.aborted) return previous.ready;
    const life: Life = { ended: new AbortController(), gone: previous?.gone };
    this.#life = life;
    life.ready = this.#launch(life).catch(async (error: unknown) => {
      await this.#end(life, 'SIGKILL');
      throw error;
    });
    return life.ready;
  }

  async kill(signal: 'SIGKILL' | 'SIGTERM' = 'SIGKILL'): Promise<void> {
    if (this.#life) await this.#end(this.#life, signal);
  }

  /** Ends the process for good: a restart that is under way, or comes later, fails. */
  retire(signal: 'SIGKILL' | 'SIGTERM'): Promise<void> {
    this.#retired = true;
    return this.kill(signal);
  }

  freeze(): Promise<void> {
    return this.#signal('SIGSTOP');
  }

  resume(): Promise<void> {
    return this.#signal('SIGCONT');
  }

  onLog(listener: (line: string) => void): () => void {
    return this.#log.listen(listener);
  }

  async #launch(life: Life): Promise<void> {
    const { command, cwd, env, user, sharedFd, endsOwnChildren, beforeStart, isReady, readyMs } = this.#spec;
    const { signal } = life.ended;
    await life.gone;
    await beforeStart?.(signal);
    signal.throwIfAborted();

    const fullEnv = { ...inheritedEnv(), PATH: searchPath().join(delimiter), ...env };
    const child = (life.child = spawnTied(command, { cwd, env: fullEnv, ...user, sharedFd, endsOwnChildren }));
    for (const output of [child.stdout, child.stderr]) if (output) this.#log.follow(output);
    let wasReady = false;
    child.once('error', (error) => life.ended.abort(new Error(`${this.name} could not start: ${error.message}`)));
    // `close` comes once the last holder of the output pipes has gone, so it waits for nginx's workers too.
    life.gone = new Promise((resolve) => {
      child.once('close', (code, killedBy) => {
        resolve();
        if (signal.aborted) return;
        const how = killedBy ?? `exit code ${code}`;
        life.ended.abort(new Error(`${this.name} ended as it started (${how}): ${this.#log.lastWords()}`));
        if (wasReady) this.emit('died', how);
      });
    });
    this.pid = child.pid ?? 0;
    await until(`${this.name} to be ready`, isReady, { signal, timeoutMs: readyMs });
    signal.throwIfAborted();
    wasReady = true;
  }

  async #end({ child, ended, gone }: Life, signal: 'SIGKILL' | 'SIGTERM'): Promise<void> {
    ended.abort(new Error(`${this.name} was stopped as it started`));
    if (!isRunning(child)) return gone;
    const { stopSignal = 'SIGTERM', endsOwnChildren, graceMs = 10_000 } = this.#spec;
    const sent = signal === 'SIGTERM' ? stopSignal : endsOwnChildren ? 'SIGQUIT' : 'SIGKILL';
    child.kill(sent);
    // A frozen process handles no signal.
    if (sent !== 'SIGKILL') signalGroup(child, 'SIGCONT');
    const overdue = setTimeout(() => child.kill('SIGKILL'), graceMs);
    await gone;
    clearTimeout(overdue);
  }

  #signal(signal: NodeJS.Signals): Promise<void> {
    const child = this.#life?.child;
    if (isRunning(child)) signalGroup(child, signal);
    else if (signal === 'SIGSTOP') return Promise.reject(new Error(`${this.name} is not running`));
    return Promise.resolve();
  }
}

export const urlOf = (of: ClusterProcess): Promise<string> => Promise.resolve((of as NativeProcess).url);

const isRunning = (child?: ChildProcess): child is ChildProcess =>
  child?.exitCode === null && child.signalCode === null;
