export const POLL_MS = 200;
export const RETRY_MS = 1000;
/** A feed that a restored Redis has rewritten can end at the same id. So a quiet sale is read too, down to this often. */
const QUIET_POLL_MS = 3000;
/** So that thousands of quiet sales do not keep a busy one waiting. */
const ROUTINE_READS_PER_TURN = 50;

export type Visit = 'backlog' | 'copied' | 'quiet' | 'failed';

interface Watch {
  last?: Visit;
  pauseMs: number;
  dueAt: number;
}

/** Decides whose feed to read in each turn. */
export class Schedule {
  private readonly watches = new Map<string, Watch>();

  /** Every sale whose feed is ahead of its copy, and those of the rest that have been due for longest. */
  pick(sales: Map<string, { isCopied: boolean }>, now = performance.now()): Set<string> {
    for (const name of this.watches.keys()) if (!sales.has(name)) this.watches.delete(name);
    const urgent: string[] = [];
    const routine: [name: string, dueAt: number][] = [];
    for (const [name, { isCopied }] of sales) {
      const watch = this.watches.get(name) ?? { pauseMs: POLL_MS, dueAt: 0 };
      const isDue = watch.dueAt <= now;
      if (watch.last === 'failed' ? isDue : !isCopied || watch.last === 'backlog') urgent.push(name);
      else if (isDue) routine.push([name, watch.dueAt]);
      this.watches.set(name, watch);
    }
    const longestDue = routine.sort(([, a], [, b]) => a - b).slice(0, ROUTINE_READS_PER_TURN);
    return new Set([...urgent, ...longestDue.map(([name]) => name)]);
  }

  record(name: string, visit: Visit, now = performance.now()): void {
    const watch = this.watches.get(name)!;
    const quiet = Math.min(2 * watch.pauseMs, QUIET_POLL_MS);
    watch.last = visit;
    watch.pauseMs = { backlog: POLL_MS, copied: POLL_MS, quiet, failed: RETRY_MS }[visit];
    watch.dueAt = now + watch.pauseMs;
  }

  /** Whether the next turn should start at once. */
  get isBehind(): boolean {
    return [...this.watches.values()].some(({ last }) => last === 'backlog');
  }
}
