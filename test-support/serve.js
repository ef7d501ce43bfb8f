import { once } from 'node:events';
import { createServer } from 'node:http';

/** An HTTP server on loopback, for the length of a test. Resolves with its URL. */
export async function serve(t, handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.teardown(() => server.close().closeAllConnections());
  return Object.assign(new URL(`http://127.0.0.1:${server.address().port}`), { server });
}
