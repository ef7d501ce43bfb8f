// A replica that is reached without nginx, by a client that writes its own HTTP.
import { connect } from 'node:net';
import t from 'tap';
import { tally, times } from '../../../test-support/api.js';
import { useRedis, useReplica } from './support.js';

const api = await useReplica(t, (await useRedis(t)).env);

/** All that comes back before the replica closes the connection. */
async function exchange(bytes) {
  const socket = connect(new URL(api.url).port, '127.0.0.1').on('error', () => {});
  let heard = '';
  socket.on('data', (data) => (heard += data)).write(bytes);
  await new Promise((resolve) => socket.on('close', resolve));
  return heard;
}

t.test('what is not HTTP gets a 400 with a code', async (t) => {
  t.match(await exchange('GET /kill?id=a b HTTP/1.1\r\n\r\n'), /^HTTP\/1.1 400 .*"invalid_request"/s);
});

t.test('stray bytes after a purchase do not make its reply a refusal', async (t) => {
  const id = await api.sale({ stock: 5 });
  t.notMatch(await exchange(`POST /kill?id=${id} HTTP/1.1\r\nhost: shop\r\n\r\n{"quantity":1}`), /^HTTP\/1.1 4/);
});

t.test('a stamp that is no time harms no request', async (t) => {
  const id = await api.sale({ stock: 100 });
  const stamps = ['-Infinity', 'Infinity', '-1e308', 'soon'];
  t.strictSame(tally(await times(40, (n) => api.buy(id, { headers: { 'x-edge': stamps[n % 4] } }))), { won: 40 });
});
