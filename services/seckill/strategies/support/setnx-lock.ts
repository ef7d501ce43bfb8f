import type { Redis } from 'ioredis';
import type { Purchase, Sale, Strategy, StrategyDeps } from '../../strategy.js';
import { lockName, poll, readThenWrite, whileHolding } from './steps.js';

/** Removes a lock, and says whose it removed, if anyone's. */
export type Release = (lockNode: Redis, name: string, owner: string) => Promise<unknown>;

/** A plain DEL. The GET beside it changes nothing: it tells the trace whose lock went. */
export const deleteWhoeverHolds: Release = async (lockNode, name) =>
  (await lockNode.multi().get(name).del(name).exec())?.[0]?.[1];

/** Buys under `SET NX PX`, polled. The three strategies of this family differ in when they queue and how they release. */
export function underSetnx({ store, lockNode }: StrategyDeps, release: Release): Strategy['buy'] {
  return (sale: Sale, request: Purchase) => {
    const name = lockName(sale);
    const acquire = async (signal: AbortSignal) => {
      await poll(sale, signal, () => lockNode.set(name, request.id, 'PX', sale.lab.leaseMs, 'NX'));
      return {
        async release() {
          const removed = await release(lockNode, name, request.id);
          return removed && removed !== request.id ? 'foreign' : 'own';
        },
      };
    };
    return whileHolding(request, acquire, () => readThenWrite(store, sale, request));
  };
}
