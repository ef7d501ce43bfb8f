const RUSH_REQUESTS = 100;
/** A browser keeps at most six HTTP/1.1 connections to a host. */
const CONNECTIONS = 6;

// `crypto.randomUUID` is missing on a plain-HTTP address other than localhost.
const newBuyer = () => `visitor-${crypto.getRandomValues(new Uint32Array(2)).join('')}`;
const visitor = newBuyer();

/** Resolves with the reply: an order, or a refusal's `code` and `message`. */
export async function buy(id, variant, buyer = visitor) {
  const query = new URLSearchParams({ id, buyer, ...(variant && { variant }) });
  try {
    const response = await fetch(`kill?${query}`, { method: 'POST', signal: AbortSignal.timeout(15_000) });
    return await response.json();
  } catch {
    return { code: 'outcome_unknown', message: 'No answer came, so this may or may not have bought.' };
  }
}

/**
 * Sends a crowd of different buyers, and calls `onReply` with each answer. Only requests that overlap on the last unit
 * can oversell, and six at a time might divide the stock evenly. So the crowd regroups when one unit is left.
 */
export async function rush(id, variant, stock, onReply) {
  async function send(requests) {
    const oneAfterAnother = async () => {
      while (requests-- > 0) onReply(await buy(id, variant, newBuyer()));
    };
    await Promise.all(Array.from({ length: CONNECTIONS }, oneAfterAnother));
  }
  const early = Math.min(Math.max(stock - 1, 0), RUSH_REQUESTS - CONNECTIONS);
  await send(early);
  await send(RUSH_REQUESTS - early);
}
