/** What one send of a request came to. `again` bought nothing, and asks for another try. */
export type Reply =
  | { kind: 'won'; orderId: string }
  | { kind: 'refused'; code: string; fromEdge: boolean }
  | { kind: 'again' | 'unknown'; code: string };

export const noReply: Reply = { kind: 'unknown', code: 'no_reply' };

export function readReply(status: number, body: string, cacheHeader: unknown): Reply {
  const { orderId, code = `http_${status}` } = fieldsOf(body);
  if (status === 201 && orderId) return { kind: 'won', orderId };
  if (status >= 400 && status < 500) return { kind: 'refused', code, fromEdge: cacheHeader === 'HIT' };
  return { kind: status === 503 ? 'again' : 'unknown', code };
}

/** A connection that was refused carried nothing. After any other failure the request may have arrived. */
export function readFailure(error: unknown): Reply {
  return (error as NodeJS.ErrnoException).code === 'ECONNREFUSED' ? { kind: 'again', code: 'unreachable' } : noReply;
}

function fieldsOf(body: string): { orderId?: string; code?: string } {
  try {
    return { ...(JSON.parse(body) as object) };
  } catch {
    return {};
  }
}
