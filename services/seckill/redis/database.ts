import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiError } from '../errors.js';
import type { Access, Command } from './node.js';
import type { Topology } from './topology.js';

/** A sale's keys move between Cluster nodes in a moment, during which neither node will run its scripts. */
const MIGRATION_MS = 1500;
const REDIRECTED = /^(MOVED|ASK|TRYAGAIN) /;

/** Runs a command on the node that owns a key. Fails with `unavailable` or, if a write may have run, `outcome_unknown`. */
export class Database {
  constructor(readonly topology: Topology) {}

  async run<Reply>(access: Access, key: string, command: Command<Reply>): Promise<Reply> {
    let giveUpAt: number | undefined;
    for (;;) {
      const node = this.topology.nodeFor(key);
      const isConnecting = giveUpAt !== undefined && !node.isReady;
      try {
        return await node.send(access, command);
      } catch (error) {
        if (!isConnecting && !REDIRECTED.test(((error as ApiError).cause as Error).message)) throw error;
        giveUpAt ??= performance.now() + MIGRATION_MS;
        if (performance.now() > giveUpAt) throw error;
        await Promise.all([this.topology.refresh(), sleep(10)]);
      }
    }
  }
}
