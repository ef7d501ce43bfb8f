import { inspect } from 'node:util';
import { destination, pino, type Logger } from 'pino';
import { ApiError } from './errors.js';

const REPEAT_MS = 1000;

/** JSON lines on standard output, written at once: a trace must survive the freeze or the kill that it sets off. */
export function createLog(replica: string, level: string): Logger {
  return pino({ level, base: { replica } }, destination({ sync: true }));
}

/** An outage fails thousands of requests a second for one reason, so each reason is logged once a second. */
export function faultLogger(log: Logger): (error: unknown) => void {
  const logged = new Set<string>();
  return (error) => {
    const cause = error instanceof ApiError ? (error.cause ?? error) : error;
    // A user's strategy may throw anything.
    const { message = inspect(cause, { depth: 0 }), stack } = Object(cause) as Partial<Error>;
    if (logged.has(message)) return;
    logged.add(message);
    setTimeout(() => logged.delete(message), REPEAT_MS).unref();
    // Only the text is logged: libraries attach commands and connection settings to their errors.
    if (error instanceof ApiError) log.warn({ code: error.code, problem: message }, 'A request failed');
    else log.error({ problem: message, stack }, 'A request failed unexpectedly');
  };
}
