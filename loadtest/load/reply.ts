/** `again` bought nothing, and asks for another try. `unknown` may have bought. */
interface Failure {
  kind: 'again' | 'unknown';
  code: string;
}

/** What one send of a request came to. */
export type Reply = { kind: 'won'; orderId: string } | { kind: 'refused'; code: string; fromEdge: boolean } | Failure;

export const noReply: Failure = { kind: 'unknown', code: 'no_reply' };

export function readReply(status: number, body: string, cacheHeader: unknown): Reply {
  const { orderId, code = `http_${status}` } = fieldsOf(body);
  if (status === 201 && orderId) return { kind: 'won', orderId };
  if (status >= 400 && status < 500) return { kind: 'refused', code, fromEdge: cacheHeader === 'HIT' };
  return { kind: status === 503 ? 'again' : 'unknown', code };
}

/** A connection that was never made carried nothing. After any other failure the request may have arrived. */
export function readFailure(error: unknown): Failure {
  const { code } = error as NodeJS.ErrnoException;
  return code === 'ECONNREFUSED' || code === 'UND_ERR_CONNECT_TIMEOUT'
    ? { kind: 'again', code: 'unreachable' }
    : noReply;
}

function fieldsOf(body: string): { orderId?: string; code?: string } {
  try {
    return { ...(JSON.parse(body) as object) };
  } catch {
    return {};
  }
}
