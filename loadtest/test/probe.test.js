import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { Client } from 'undici';
import { claimFreePort } from '#dist/infra/native/ports.js';
import { probe } from '#dist/loadtest/probe/probe.js';
import { startingGate } from '#dist/loadtest/probe/starting-gate.js';
import { serve } from '../../test-support/serve.js';
import { assertRefused, runLab } from './support.js';

const byStatus = (response, won) => response.writeHead(won ? 201 : 409).end();

/** A user's shop of ten units. A careless one does some work between its check and its write. */
function shop(t, { careless = false, reply = byStatus } = {}) {
  let stock = 10;
  return serve(t, async (request, response) => {
    const won = stock > 0;
    if (careless) await sleep(50);
    if (won) stock--;
    reply(response, won, request);
  });
}

const exitCodeOf = async (url, options) => (await probe({ url: url.href, stock: 10, ...options })).verdict.exitCode;

t.test('a careless shop oversells, and the report keeps no secret', async (t) => {
  const url = await shop(t, { careless: true });
  const secrets = ['--header', 'Authorization: Bearer s3cret', '--body', 'token=s3cret'];
  const { exitCode, stdout, report, out } = await runLab(t, [
    'probe',
    `http://me:s3cret@${url.host}/buy?t=s3cret`,
    '--stock',
    '10',
    ...secrets,
  ]);
  const [{ won, oversold, requests }] = report.results;
  t.same({ exitCode, oversold, requests }, { exitCode: 1, oversold: won - 10, requests: 200 });
  t.match(stdout, `${url.host}/buy oversold`);
  for (const name of ['report.json', 'report.md', 'report.html'])
    t.notMatch(readFileSync(join(out, name), 'utf8'), 's3cret');
});

t.test('a careful shop holds', async (t) => {
  const { exitCode, report } = await runLab(t, ['probe', (await shop(t)).host, '--stock', '10']);
  t.equal(exitCode, 0);
  t.match(report.results, [{ won: 10, refused: 190, held: true }]);
});

t.test('a win can be told by status or by text in the body', async (t) => {
  const either200 = { reply: (response, won) => response.end(won ? '{"msg":"抢购成功"}' : '{"msg":"已售罄"}') };
  t.equal(await exitCodeOf(await shop(t, either200), { won: '成功' }), 0);
  t.equal(await exitCodeOf(await shop(t, { ...either200, careless: true }), { won: '成功' }), 1);
  t.equal(
    await exitCodeOf(await shop(t, { reply: (response, won) => response.end(won ? '200' : '0') }), { won: 'body:200' }),
    0,
  );
  t.equal(
    await exitCodeOf(await shop(t, { reply: (response, won) => response.writeHead(won ? 303 : 200).end() }), {
      won: '201, 30x',
    }),
    0,
  );
});

t.test('a request works as it was copied from a browser', async (t) => {
  let seen;
  const reply = (response, won, { headers }) => ((seen = headers), byStatus(response, won));
  const url = Object.assign(await shop(t, { reply }), { username: 'me', password: '100%' });
  const headers = ['Content-Length: 5', 'Accept-Encoding: gzip'];
  t.equal(await exitCodeOf(url, { headers, body: 'user={{buyer}}', won: '200-299' }), 0);
  t.has(seen, { 'content-length': '14', 'accept-encoding': undefined, authorization: `Basic ${btoa('me:100%')}` });
});

t.test('a shop at which every request won gets a word about --won', async (t) => {
  const { verdict } = await probe({ url: (await serve(t, (_request, response) => response.end())).href, stock: 10 });
  t.match(verdict.problems.at(-1), /Every request won.*--won/);
});

t.test('each of exactly --requests has its own buyer and key, in the path, query, headers and body', async (t) => {
  const seen = [];
  const url = await serve(t, async (request, response) => {
    seen.push({ ...request.headers, method: request.method, url: request.url, body: JSON.parse(await text(request)) });
    byStatus(response, seen.length <= 10);
  });
  const request = { method: 'put', headers: ['Idempotency-Key:{{key}}'], body: '{"user":{{ buyer }},"key":"{{key}}"}' };
  await probe({ url: `${url}u/{{buyer}}?b={{buyer}}`, stock: 10, requests: 77, ...request });
  t.same(
    [seen, new Set(seen.map(({ body }) => body.user)), new Set(seen.map(({ body }) => body.key))].map(
      (all) => [...all].length,
    ),
    [77, 77, 77],
  );
  const [{ body }] = seen;
  t.match(seen[0], {
    method: 'PUT',
    url: `/u/${body.user}?b=${body.user}`,
    'idempotency-key': body.key,
    'content-type': 'application/json',
  });
});

t.test('no request leaves until every connection is open', async (t) => {
  const url = await serve(t, (_request, response) => response.end());
  const events = [];
  url.server.on('request', () => events.push('request'));
  const { connect } = startingGate(2);
  const ask = () => new Client(url.origin, { connect, pipelining: 0 }).request({ method: 'GET', path: '/' });

  const early = ask();
  await once(url.server, 'connection');
  await sleep(50);
  events.push('the last connection begins');
  await Promise.all([early, ask()]);
  t.same(events, ['the last connection begins', 'request', 'request']);
});

t.test('a redirect is not followed', async (t) => {
  let followed = 0;
  const elsewhere = await serve(t, (_request, response) => response.end(String(followed++)));
  t.equal(
    await exitCodeOf(
      await serve(t, (_request, response) => response.writeHead(307, { location: elsewhere.href }).end()),
    ),
    2,
  );
  t.equal(followed, 0);
});

t.test('a rush that proves nothing is not a pass', async (t) => {
  for (const status of [404, 502])
    t.equal(await exitCodeOf(await serve(t, (_request, response) => response.writeHead(status).end())), 2);
  t.equal(await exitCodeOf(await shop(t), { stock: 11 }), 2, 'the last unit was not contested');
  const hangsUp = { reply: (response, won) => (won ? byStatus(response, won) : response.destroy()) };
  t.equal(await exitCodeOf(await shop(t, hangsUp)), 2, 'requests without a reply may have bought');
});

t.test('bad input gets one line, and sends nothing', async (t) => {
  let received = 0;
  const url = (await serve(t, (_request, response) => response.end(String(received++)))).href;
  const closed = `http://127.0.0.1:${(await claimFreePort()).port}`;
  await assertRefused(t, ['probe', closed, '--stock', '10'], /cannot reach .*ECONNREFUSED/);
  await assertRefused(t, ['probe', url], '--stock');
  const bad = (options, message) => t.rejects(probe({ url, stock: 10, ...options }), message);
  await bad({ url: url.replace('http', 'ftp') }, /not an http or https URL/);
  await bad({ requests: 10 }, /must exceed --stock/);
  await bad({ headers: ['no colon'] }, /Name: value/);
  await bad({ headers: ['A: b\r\nC: d'] }, /one line/);
  await bad({ headers: ['Transfer-Encoding: gzip'] }, /transfer-encoding/);
  await bad({ body: '{{user}}' }, /unknown placeholder \{\{user\}\}/);
  await bad({ body: '{{user-id}}' }, /unknown placeholder \{\{user-id\}\}/);
  await bad({ body: '@order.json' }, /--body takes the text itself/);
  await bad({ url: url.replace('http', 'https') }, /does not speak TLS/);
  await bad({ won: '' }, /--won needs/);
  t.equal(received, 0);
});
