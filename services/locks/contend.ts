import { performance } from 'node:perf_hooks';
import { LockLostError, LockTimeoutError } from './errors.js';
import { Lease } from './lease.js';
import type { LockStore, Request } from './lock-store.js';
import type { Session } from './session.js';
import type { Wait } from './wait.js';
import { safeUntilMs } from './watchdog.js';

/** How long a silent waiter keeps its place: short enough that the next one is in within 5 s of its death. */
const PLACE_MS = 4500;
const RENEW_PLACE_MS = 2000;
const MAX_LATE_GRANTS = 3;

export type Claim = Omit<Request, 'placeMs'> & { permits: number };

/** A grant that took most of its lease to arrive would be lost before its first renewal. */
const isFresh = (untilMs: number, leaseMs: number) => untilMs - performance.now() > leaseMs / 3;

/** Asks Redis until the claim is granted. A claim that fails leaves neither a grant nor a place behind. */
export async function contend(session: Session, store: LockStore, claim: Claim, wait: Wait): Promise<Lease> {
  const { ticket, permits, leaseMs, writer } = claim;
  const request = { ticket, leaseMs, writer, spareFences: claim.spareFences, placeMs: wait.asksOnce ? 0 : PLACE_MS };
  let untilMs = 0;
  let asked: ReturnType<LockStore['acquire']> | undefined;
  const ask = () => {
    untilMs = safeUntilMs(performance.now(), leaseMs);
    return (asked = store.acquire(request));
  };

  try {
    // Asking again with a ticket that holds gives it a new lease.
    for (let late = 0; late < MAX_LATE_GRANTS; late++) {
      const attempt = { key: store.key, ticket, renewMs: RENEW_PLACE_MS, ask };
      const { fence, spareFences } = await session.rooms.waitFor(wait, attempt);
      const confirmed = session.waitReplicas === 0 || (await wait.during(() => store.renew(ticket, leaseMs)));
      wait.throwIfInterrupted();
      if (confirmed && isFresh(untilMs, leaseMs)) {
        return new Lease(session, store, { ticket, permits, fence, spareFences, untilMs });
      }
    }
    throw new LockLostError(store.name, `Redis answers too slowly for a lease of ${leaseMs} ms`);
  } catch (error) {
    const leftNothing = wait.asksOnce && !wait.interrupted && error instanceof LockTimeoutError;
    if (asked && !leftNothing) withdraw(session, store, ticket, asked, Math.max(leaseMs, request.placeMs));
    throw error;
  }
}

/** Takes a lock that nobody holds or waits for, by the short way. Otherwise it resolves to nothing. */
export async function takeIfIdle(
  session: Session,
  store: LockStore,
  leaseMs: number,
  wait: Wait,
): Promise<Lease | undefined> {
  const ticket = store.newTicket(false, 0, 0);
  const untilMs = safeUntilMs(performance.now(), leaseMs);
  const asked = store.acquireIdle(ticket, leaseMs);
  try {
    const fence = await wait.during(() => asked);
    if (fence === null) return undefined;
    wait.throwIfInterrupted();
    if (isFresh(untilMs, leaseMs)) {
      return new Lease(session, store, { ticket, untilMs, fence: Number(fence), wasIdle: true });
    }
    await wait.during(() => store.release(ticket));
    return undefined;
  } catch (error) {
    withdraw(session, store, ticket, asked, leaseMs);
    throw error;
  }
}

/** Gives a ticket up once its last request is answered. Sent sooner, the release could overtake that request. */
function withdraw(session: Session, store: LockStore, ticket: string, asked: Promise<unknown>, lapseMs: number): void {
  const answered = asked.catch(() => {});
  session.cleanUp(() => answered.then(() => store.release(ticket)), lapseMs);
}
