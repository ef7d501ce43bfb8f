import { LockLostError } from './errors.js';
import { Lease, safeUntilMs } from './lease.js';
import type { LockStore, Request } from './lock-store.js';
import type { Session } from './session.js';
import type { Wait } from './wait.js';

/** How long a silent waiter keeps its place: short enough that the next one is in within 5 s of its death. */
const PLACE_MS = 4500;
const RENEW_PLACE_MS = 2000;
const MAX_LATE_GRANTS = 3;

export type Claim = Omit<Request, 'placeMs'> & { permits: number };

/** Asks Redis until the claim is granted. A claim that fails leaves neither a grant nor a place behind. */
export async function contend(session: Session, store: LockStore, claim: Claim, wait: Wait): Promise<Lease> {
  const { ticket, permits, leaseMs, fences, writer } = claim;
  const request = { ticket, leaseMs, fences, writer, placeMs: wait.asksOnce ? 0 : PLACE_MS };
  let askedAtMs = 0;
  let asked: ReturnType<LockStore['acquire']> | undefined;
  const ask = () => {
    askedAtMs = performance.now();
    return (asked = store.acquire(request));
  };

  try {
    for (let late = 0; late < MAX_LATE_GRANTS; late++) {
      const fence = await session.rooms.waitFor(wait, { key: store.key, ticket, renewMs: RENEW_PLACE_MS, ask });
      const confirmed = session.waitReplicas === 0 || (await wait.during(() => store.renew(ticket, leaseMs)));
      wait.throwIfInterrupted();
      const untilMs = safeUntilMs(askedAtMs, leaseMs);
      // A grant that took most of its lease to arrive would be lost before its first renewal. Asking again refreshes it.
      const fresh = untilMs - performance.now() > leaseMs / 3;
      if (confirmed && fresh) return new Lease(session, store, { ticket, permits, fence, untilMs });
    }
    throw new LockLostError(store.name, `Redis answers too slowly for a lease of ${leaseMs} ms`);
  } catch (error) {
    if (asked) withdraw(asked);
    throw error;
  }

  function withdraw(last: ReturnType<LockStore['acquire']>): void {
    // Only after the last request is answered: sent sooner, the release could overtake it.
    const leftSomething = last.then(
      (answer) => typeof answer === 'number' || request.placeMs > 0,
      () => true,
    );
    session.cleanUp(async () => (await leftSomething) && store.release(ticket), Math.max(leaseMs, request.placeMs));
  }
}
