import { buildConnector } from 'undici';

const connectTimeoutMs = 5000;
/** A server with a short backlog accepts no more until it has served the first. */
const maxHoldMs = 1500;

/**
 * Holds the first `count` connections back until all are open, TLS included, so that their requests leave together.
 * `opened` rejects if not one could be made.
 */
export function startingGate(count: number): { connect: buildConnector.connector; opened: Promise<void> } {
  const connect = buildConnector({ timeout: connectTimeoutMs });
  let [tried, failed] = [0, 0];
  let open: () => void;
  let fail: (error: Error) => void;
  const opened = new Promise<void>((resolve, reject) => ([open, fail] = [resolve, reject]));

  return {
    opened,
    connect: (options, callback) =>
      connect(options, (...outcome) => {
        const [error] = outcome;
        if (error && ++failed === count) fail(error);
        if (++tried === count) open();
        if (!error && tried - failed === 1) setTimeout(open, maxHoldMs).unref();
        const release = () => callback(...outcome);
        opened.then(release, release);
      }),
  };
}
