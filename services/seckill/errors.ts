/** Every code that the API answers with. A status of 500, 502 or 504 is the only kind that may have changed something. */
export const codes = {
  invalid_request: { status: 400, message: 'The request is not valid.' },
  unauthorized: { status: 401, message: 'Send a valid token as "Authorization: Bearer <token>".' },
  not_found: { status: 404, message: 'There is no such route.' },
  unknown_sale: { status: 404, message: 'There is no sale with this id.' },
  unknown_order: { status: 404, message: 'This sale has no such order.' },
  method_not_allowed: { status: 405, message: 'Buy with POST or GET.' },
  sold_out: { status: 409, message: 'The sale is sold out.' },
  insufficient_stock: { status: 409, message: 'Fewer units are left than were asked for.' },
  limit_reached: { status: 409, message: "This would take the buyer past the sale's limit." },
  not_started: { status: 409, message: 'The sale has not started.' },
  ended: { status: 409, message: 'The sale has ended.' },
  paused: { status: 409, message: 'The sale is paused.' },
  sale_exists: { status: 409, message: 'A sale with this id was created with other settings. It is unchanged.' },
  sale_has_orders: { status: 409, message: 'The sale has orders. Pass force=true to delete them with it.' },
  hold_expired: { status: 409, message: 'The hold has expired, and its units went back on sale.' },
  order_cancelled: { status: 409, message: 'The order was cancelled.' },
  status_changed: { status: 409, message: 'The order is no longer in the status that this call needs.' },
  stale_cursor: { status: 409, message: 'The cursor is of an earlier sale with this id. Start again without one.' },
  key_reused: { status: 422, message: 'This Idempotency-Key was used with another quantity or variant.' },
  too_many_requests: { status: 429, message: 'Too many requests from this address.' },
  internal_error: { status: 500, message: 'The replica failed. Its log has the cause.' },
  outcome_unknown: { status: 502, message: 'This may or may not have taken effect. Retry with the same key.' },
  busy: { status: 503, message: 'The sale is too busy, and this request changed nothing. Try again.' },
  unavailable: { status: 503, message: 'The service is unavailable, and this request changed nothing. Try again.' },
} as const;

export type Code = keyof typeof codes;

export interface Refusal {
  code: Code;
  message: string;
  orderId?: string;
}

export function refusal(code: Code, message: string = codes[code].message): Refusal {
  return { code, message };
}

/** An error that knows its answer. */
export class ApiError extends Error {
  constructor(
    readonly code: Code,
    message: string = codes[code].message,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function fault(code: 'unavailable' | 'outcome_unknown', cause: unknown): ApiError {
  return new ApiError(code, undefined, { cause });
}
