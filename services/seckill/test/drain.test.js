import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { drain } from '#dist/services/seckill/drain.js';

/** Answers after as many milliseconds as the path says. */
async function listen() {
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) =>
    setTimeout(() => response.end(), Number(request.url.slice(1))),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { server, open: () => connect(server.address().port, '127.0.0.1') };
}

function ask(socket, workMs = 0) {
  socket.write(`GET /${workMs} HTTP/1.1\r\nHost: replica\r\n\r\n`);
  return new Promise((resolve) => {
    socket.once('data', () => resolve('answered'));
    socket.once('error', ({ code }) => resolve(code));
    socket.once('close', () => resolve('closed'));
    if (socket.destroyed) resolve('closed');
  });
}

t.test('a connection that is opened in the turn in which the listener would close is served', async (t) => {
  for (const turns of [1, 2]) {
    const { server, open } = await listen();
    const socket = (async () => {
      for (let turn = 0; turn < turns; turn++) await nextTurn();
      return open();
    })();
    const drained = drain(server);
    t.equal(await ask(await socket), 'answered');
    (await socket).destroy();
    await drained;
  }
});

t.test('a connection stays usable for as long as nginx keeps it after a slow reply', async (t) => {
  const { server, open } = await listen();
  const socket = open();
  const slow = ask(socket, 1300);
  await once(server, 'request');
  const drained = drain(server);
  await slow;
  // The time itself is what is tested: nginx keeps an idle connection for a second.
  await sleep(800);
  t.equal(await ask(socket), 'answered');
  await drained;
});
