/** Runs docs/running-a-drop.md: saves its files, runs its commands in order, and compares what they print. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import t from 'tap';
import { readClusterFile } from '#dist/infra/cluster-file.js';
import { searchPath } from '#dist/infra/native/programs.js';
import { spawnTied } from '#dist/infra/native/reaper.js';
import { apiOf } from '../test-support/api.js';
import { cleanEnv, cliPath } from '../test-support/operator-cli.js';
import { waitFor } from '../test-support/wait-for.js';

const page = readFileSync(new URL('../docs/running-a-drop.md', import.meta.url), 'utf8');
const blocks = [...page.matchAll(/^```(\w*)\n([^]*?)^```$/gm)].map(([, language, text]) => ({ language, text }));
const files = blocks.filter(({ language }) => language === 'js').map(({ text }) => [/^\/\/ (.+)/.exec(text)[1], text]);
const [up, settings, ...steps] = blocks.flatMap(({ language, text }, index) =>
  language === 'sh' ? [{ text, output: blocks[index + 1]?.language === 'text' && blocks[index + 1].text }] : [],
);

// Inside the checkout, where the page's imports resolve.
const cwd = t.testdir(Object.fromEntries(files));
const env = { ...cleanEnv, PATH: searchPath().join(delimiter), CLI: cliPath };
const withBuiltCli = (text) => text.replaceAll('npx seckill', 'node "$CLI"');
const withoutLineEnds = (text) => text.replace(/ +$/gm, '').trimEnd();

const running = spawnTied(['sh', '-c', `exec ${withBuiltCli(up.text)}`], { cwd, env: { ...env, SECKILL_PORT: '0' } });
running.stdout.resume();
running.stderr.resume();
const gone = once(running, 'close');
const cluster = await waitFor('the cluster', () => readClusterFile(join(cwd, '.seckill')), { timeoutMs: 90_000 });

t.test('each command succeeds and prints what the page shows', async (t) => {
  for (const { text, output } of steps) {
    const run = () => execa('bash', ['-e', '-c', settings.text + withBuiltCli(text)], { cwd, env, extendEnv: false });
    const prints = async () => withoutLineEnds((await run()).stdout) === output.trimEnd();
    // Only a query waits for something, the sink, and only a query is harmless to repeat.
    if (text.startsWith('psql')) t.ok(await waitFor(text, prints), text);
    else if (output) t.equal(withoutLineEnds((await run()).stdout), output.trimEnd());
    else await t.resolves(run(), text.split('\n')[0]);
  }
  t.match(readFileSync(join(cwd, 'sneakers.csv'), 'utf8'), /,ada,1,42,confirmed,.*,pay_1001\n.*,grace,1,43,cancelled,/);
});

t.test("the page's code copes with a crash, a repeated webhook and a payment that comes too late", async (t) => {
  const { url, operatorToken, buyerSecret } = cluster;
  Object.assign(process.env, {
    SECKILL_URL: url,
    SECKILL_OPERATOR_TOKEN: operatorToken,
    SECKILL_BUYER_SECRET: buyerSecret,
  });
  const { buy } = await import(pathToFileURL(join(cwd, 'buy.mjs')));
  const shop = await import(pathToFileURL(join(cwd, 'shop.mjs')));
  const api = apiOf(cluster);
  const id = await api.sale({ variants: { M: 1 }, open: false, holdSeconds: 1 });
  const buyAs = async (buyer) => buy(url, await shop.tokenFor(buyer), id, 'M');
  const expiry = () => waitFor('the hold to expire', async () => (await api.stock(id)).stock === 1);

  for (const { pid } of cluster.replicas) process.kill(pid, 'SIGKILL');
  const ada = await buyAs('ada');
  await expiry();
  const grace = await buyAs('grace');
  t.equal(await shop.paymentSucceeded(id, grace.orderId, 'pay_1'), 'ship');
  t.equal(await shop.paymentSucceeded(id, grace.orderId, 'pay_1'), 'ship');
  t.equal(await shop.paymentSucceeded(id, grace.orderId, 'pay_2'), 'refund');
  t.equal((await shop.paymentFailed(id, grace.orderId)).code, 'status_changed');
  t.equal(await shop.paymentSucceeded(id, ada.orderId, 'pay_3'), 'refund');
  t.equal((await buyAs('alan')).code, 'sold_out');
  t.same(
    (await api.orders(id)).map(({ buyer, status }) => `${buyer} ${status}`),
    ['ada expired', 'grace confirmed'],
  );
});

t.test('Ctrl-C stops the cluster', async (t) => {
  running.kill('SIGINT');
  t.same(await gone, [0, null]);
});
