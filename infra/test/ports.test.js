import { once } from 'node:events';
import { createServer } from 'node:net';
import t from 'tap';
import { BUS_OFFSET, claimFreePort, claimPort } from '#dist/infra/native/ports.js';

t.test('claims made at once differ, and stay out of the ephemeral range', async (t) => {
  // Among 400 random ports of 10,000, some would almost surely be the same.
  const claims = await Promise.all(Array.from({ length: 400 }, () => claimFreePort([BUS_OFFSET])));
  t.teardown(() => claims.forEach((claim) => claim.release()));
  t.equal(new Set(claims.map(({ port }) => port)).size, claims.length);
  t.ok(claims.every(({ port }) => port + BUS_OFFSET < 32_768));
});

t.test('a port stays claimed while nothing listens on it, and is refused while something does', async (t) => {
  const { port, release } = await claimFreePort();
  await t.rejects(claimPort(port), { code: 'EADDRINUSE' });
  const server = createServer().listen(port, '127.0.0.1');
  t.teardown(() => server.close());
  await once(server, 'listening');
  release();
  await t.rejects(claimPort(port), { code: 'EADDRINUSE', syscall: 'listen' });
});
