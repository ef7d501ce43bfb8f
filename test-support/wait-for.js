import { until } from '#dist/infra/until.js';

/** `until`, with the patience of a test. */
export const waitFor = (what, condition, { timeoutMs = 15_000, everyMs = 20 } = {}) =>
  until(what, condition, { timeoutMs, everyMs });
