import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { claimFreePort } from '#dist/infra/native/ports.js';
import { findProgram } from '#dist/infra/native/programs.js';
import { spawnTied } from '#dist/infra/native/reaper.js';
import { Tally } from '#dist/loadtest/judging/tally.js';
import { judge } from '#dist/loadtest/judging/verdict.js';
import { Buyers } from '#dist/loadtest/load/buyers.js';
import { runLoad } from '#dist/loadtest/load/load.js';
import { Operator } from '#dist/loadtest/operator.js';
import { ownBuyer, ownBuyerAndKey } from '#dist/loadtest/scenarios/scenario.js';
import { serve } from '../../test-support/serve.js';
import { tempFolder } from '../../test-support/temp-folder.js';
import { waitFor } from '../../test-support/wait-for.js';

async function load({ origin }, options) {
  const tally = new Tally({ scenario: 'rush', strategy: 'any', replicas: 1, promised: true, settings: {} });
  const buyers = new Buyers({ sale: 'sale', meter: tally.meter, patienceMs: options.patienceMs });
  await runLoad(origin, buyers, { connections: 4, intent: ownBuyer, ...options });
  tally.add({ total: 1, attempts: buyers.attempts, orders: [], elapsedMs: buyers.elapsedMs });
  return tally.result();
}

const answer = (response, status, body) => response.writeHead(status).end(JSON.stringify(body));
const soldOut = (response) => answer(response, 409, { code: 'sold_out' });
const buyerOf = (request) => Number(/buyer-(\d+)/.exec(request.url)[1]);

/** nginx with its default of 1,000 requests to a connection, giving one answer to everything. */
async function startNginx(t, directive) {
  const [folder, { port }] = [tempFolder(t), await claimFreePort()];
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${kind};`);
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid; error_log stderr crit; events {}
     http { access_log off; ${temporary.join(' ')} server { listen 127.0.0.1:${port}; ${directive} } }`,
  );
  const nginx = spawnTied([findProgram('nginx', 'nginx'), '-p', `${folder}/`, '-c', 'nginx.conf', '-e', 'stderr'], {});
  t.teardown(() => nginx.kill('SIGKILL'));
  const url = new URL(`http://127.0.0.1:${port}`);
  await waitFor('nginx', () => fetch(url));
  return url;
}

t.test('no request goes astray when nginx closes a connection after 1,000', async (t) => {
  const url = await startNginx(t, `return 409 '{"code":"sold_out"}';`);
  const result = await load(url, { requests: 4500, connections: 2 });
  t.match(result, { requests: 4500, refused: 4500, unknown: 0, retries: 0 });
});

t.test('a run in which every request gets a 404 or a 502 is not judged', async (t) => {
  for (const status of [404, 502]) {
    const url = await startNginx(t, `return ${status};`);
    for (const intent of [ownBuyer, ownBuyerAndKey]) {
      const result = await load(url, { requests: 20, intent, patienceMs: 100 });
      t.match(judge([result]), { exitCode: 2, problems: [new RegExp(`no request won.*${status}`)] });
    }
  }
});

t.test('a run waits for its slowest reply, and sends each request once', async (t) => {
  const seen = [];
  const url = await serve(t, (request, response) => {
    seen.push(buyerOf(request));
    setTimeout(() => soldOut(response), buyerOf(request) === 49 ? 300 : 0);
  });
  t.match(await load(url, { requests: 50 }), { requests: 50, refused: 50 });
  t.same(
    seen.toSorted((a, b) => a - b),
    [...Array(50).keys()],
  );
});

t.test('a request whose connection drops is unknown, and without a key is not sent again', async (t) => {
  let received = 0;
  const url = await serve(t, (request, response) => {
    received++;
    if (buyerOf(request) % 10 === 0) request.socket.destroy();
    else soldOut(response);
  });
  t.match(await load(url, { requests: 100 }), { requests: 100, refused: 90, unknown: 10 });
  t.equal(received, 100);
});

t.test('a 503 is retried, and an unknown outcome is retried by its key', async (t) => {
  const sends = new Map();
  const url = await serve(t, (request, response) => {
    const key = request.headers['idempotency-key'];
    sends.set(key, (sends.get(key) ?? 0) + 1);
    if (sends.get(key) === 1) answer(response, 503, { code: 'busy' });
    else if (sends.get(key) === 2) answer(response, 502, { code: 'outcome_unknown' });
    else answer(response, 201, { orderId: `x-${buyerOf(request)}` });
  });
  t.match(await load(url, { requests: 10, intent: ownBuyerAndKey }), { won: 10, unknown: 0, busy: 10, retries: 20 });
});

t.test('a refusal after an unknown outcome is final only once the first send can no longer buy', async (t) => {
  let firstMs;
  const url = await serve(t, (_request, response) => {
    if (firstMs === undefined) answer(response, 504, { code: 'outcome_unknown' });
    else if (performance.now() - firstMs < 4900) soldOut(response);
    else answer(response, 201, { orderId: 'x-1' });
    firstMs ??= performance.now();
  });
  t.match(await load(url, { requests: 1, intent: ownBuyerAndKey }), { won: 1, refused: 0 });
});

t.test('a run of 80 ms is timed from its first send to its last reply', async (t) => {
  const times = [];
  const url = await serve(t, async (_request, response) => {
    times.push(performance.now());
    await sleep(80);
    times.push(performance.now());
    soldOut(response);
  });
  const beganMs = performance.now();
  const { elapsedMs, requestsPerSecond } = await load(url, { requests: 4 });
  t.ok(
    elapsedMs >= times.at(-1) - times[0] && elapsedMs < performance.now() - beganMs,
    `${elapsedMs} ms is its true span`,
  );
  t.ok(Math.abs(requestsPerSecond - 4000 / elapsedMs) < 0.1);
});

t.test('at a fixed rate nothing is sent early, and a stall counts against every request that was due', async (t) => {
  const arrivals = [];
  const url = await serve(t, (request, response) => {
    arrivals.push(performance.now());
    setTimeout(() => soldOut(response), buyerOf(request) === 0 ? 600 : 0);
  });
  const beganMs = performance.now();
  const { latencyMs } = await load(url, { requests: 40, rate: 50, connections: 1 });
  t.ok(arrivals.every((atMs, index) => atMs - beganMs >= index * 20 - 1));
  t.ok(latencyMs.p50 >= 150, `one slow reply delayed most requests: p50 is ${latencyMs.p50} ms`);
});

t.test("the operator's patience also ends a call that is never answered", async (t) => {
  const { origin } = await serve(t, () => {});
  const operator = new Operator({ url: origin, operatorToken: 'any' }, 100);
  t.teardown(() => operator.close());
  await t.rejects(operator.stock('sale'), { code: 'UND_ERR_HEADERS_TIMEOUT' });
});

t.test('a 500 ends the load at once, since no retry mends a bug', async (t) => {
  const url = await serve(t, (_request, response) => answer(response, 500, { code: 'internal_error' }));
  t.match(await load(url, { requests: 1000 }), { requests: 4, unknown: 4, held: false });
});
