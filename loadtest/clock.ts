/** Epoch time with fractions, on the same scale as a replica's trace. */
export const nowMs = (): number => performance.timeOrigin + performance.now();

/** No request buys later than this after it arrived. */
export const deadlineMs = 5000;
