import { buildConnector } from 'undici';

const connectTimeoutMs = 5000;

/**
 * Holds the first `count` connections back until all are open, TLS included, so that their requests leave together.
 * `opened` rejects if one cannot be made, and then none is ever let through.
 */
export function startingGate(count: number): { connect: buildConnector.connector; opened: Promise<void> } {
  const connect = buildConnector({ timeout: connectTimeoutMs });
  const waiting: Parameters<buildConnector.Callback>[] = [];
  const callbacks: buildConnector.Callback[] = [];
  let failure: Error | undefined;
  let settle: (failure?: Error) => void;
  const opened = new Promise<void>((resolve, reject) => (settle = (error) => (error ? reject(error) : resolve())));

  function release(): void {
    failure = waiting.find(([error]) => error)?.[0] ?? undefined;
    settle(failure);
    waiting.forEach((outcome, index) => {
      if (!failure) return callbacks[index]!(...outcome);
      outcome[1]?.destroy();
      callbacks[index]!(failure, null);
    });
  }

  return {
    opened,
    connect(options, callback) {
      if (failure) return queueMicrotask(() => callback(failure!, null));
      if (waiting.length === count) return connect(options, callback);
      connect(options, (...outcome) => {
        callbacks.push(callback);
        if (waiting.push(outcome) === count) release();
      });
    },
  };
}
