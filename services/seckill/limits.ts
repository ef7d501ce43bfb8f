/** The limits that docs/api.md states. */
export const limits = {
  variants: 100,
  stock: 1_000_000_000,
  quantity: 1000,
  buyerCharacters: 128,
  keyCharacters: 255,
  bodyBytes: 16 * 1024,
  pageSize: 10_000,
  /** However often it is extended, a hold ends this long after its order. */
  holdSeconds: 86_400,
  /** No request changes anything later than this after it arrived. */
  deadlineMs: 5000,
  lockWaitMs: 3000,
  /** Keeps one script call to a few milliseconds, and its writes far below the 8,000 values that Lua can unpack. */
  batchSize: 256,
} as const;
