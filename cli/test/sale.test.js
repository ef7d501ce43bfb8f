import { join } from 'node:path';
import t from 'tap';
import { writeClusterFile } from '#dist/infra/cluster-file.js';
import { startNativeCluster } from '#dist/infra/native/index.js';
import { claimFreePort } from '#dist/infra/native/ports.js';
import { apiOf, times } from '../../test-support/api.js';
import { inShell, seckill, settingsOf } from '../../test-support/operator-cli.js';
import { serve } from '../../test-support/serve.js';

const cluster = await startNativeCluster({ replicas: 1 });
t.teardown(() => cluster.stop());
t.jobs = 2;
const api = apiOf(cluster);
const env = settingsOf(cluster);
const sale = (line, options) => seckill(['sale', ...line.split(' ')], { env, ...options });
const json = async (line, options) => JSON.parse((await sale(`${line} --json`, options)).stdout);

function refuses(t, { exitCode, stdout, stderr }, cause) {
  t.match(
    { exitCode, stdout, lines: stderr.split('\n').length, stderr },
    { exitCode: 2, stdout: /^$/, lines: 1, stderr: cause },
  );
}

t.test("a sale's life, from the command line", async (t) => {
  const create = 'create shoes --variant S=2,M=3 --variant L=0 --limit-per-buyer 2 --hold-seconds 600';
  t.match((await sale(create)).stdout, /^Created shoes\.[^]*limitPerBuyer +│ 2[^]*│ M +│ +3 │ +0 │ +3 │/);
  await api.buy('shoes', { token: api.tokenFor('ada'), variant: 'M' });
  t.match((await sale(create)).stdout, /^shoes exists already[^]*sold +│ 1/);
  t.match(await json('restock shoes -1 --variant S'), { total: 4, variants: { S: { stock: 1 } } });
  t.match(await json('pause shoes'), { state: 'paused' });
  t.match(await json('resume shoes'), { state: 'on_sale' });
  await sale('change shoes --limit-per-buyer none --ends-at 2099-01-01T01:00:00+01:00');
  t.has(await json('show shoes'), { limitPerBuyer: null, endsAt: '2099-01-01T00:00:00.000Z', open: false });
  t.match((await sale('list')).stdout, /│ shoes +│ on_sale +│ batched +│ +3 │ +1 │ +1 │ +4 │/);
  refuses(t, await sale('delete shoes'), /has orders.*--force/);
  t.equal((await sale('delete shoes --force')).stdout, 'Deleted shoes.');
  refuses(t, await sale('show shoes'), /unknown_sale/);
});

t.test('create takes a file as editors save it, or standard input', async (t) => {
  const dir = t.testdir({ 'a.json': '\ufeff{\r\n"stock": 7,\r\n"open": true\r\n}\r\n', 'b.json': '{"stok": 7}' });
  t.match(await json('create filed --file a.json', { cwd: dir }), { total: 7, open: true });
  t.match(await json('create piped --file -', { input: '{"stock": 8}' }), { total: 8 });
  refuses(t, await sale('create typo --file b.json', { cwd: dir }), /stok.*Did you mean.*stock/);
  refuses(t, await sale('create broken --file -', { input: '{\n"stock":\nNaN\n}' }), /not valid JSON/);
  refuses(t, await sale('create absent --file c.json', { cwd: dir }), /cannot read --file c.json: ENOENT/);
  refuses(t, await sale('create endless --file /dev/zero'), /at most 16384 bytes/);
});

t.test('bad input gets one line that names the cause', async (t) => {
  refuses(t, await sale('create a'), /one of --stock, --variant and --file/);
  refuses(t, await sale('create a --stock 1.5'), /--stock.*whole number/);
  refuses(t, await sale('create a --variant S=1,S=2'), /S is given twice/);
  refuses(t, await sale('create a --stock 1 --file a.json'), /cannot be used with/);
  refuses(t, await sale('create a --stock 1 --starts-at 2030-01-01T10:00'), /startsAt.*offset/);
  refuses(t, await sale('show ..'), /not a sale id/);
  refuses(t, await sale('delete a?force=true'), /id must be/);
});

t.test('the cluster is found by --data, --url or the environment, and a flag wins', async (t) => {
  const id = await api.sale({ stock: 1, open: false });
  const data = t.testdir();
  writeClusterFile(data, { ...cluster, nginx: { pid: 1 }, replicas: [], redis: [] });
  const closed = `http://127.0.0.1:${(await claimFreePort()).port}`;
  const elsewhere = { SECKILL_URL: closed, SECKILL_OPERATOR_TOKEN: 'another-token' };
  t.match(await json(`show ${id} --data ${data}`, { env: elsewhere }), { id });
  t.match(await json(`show ${id} --url ${cluster.url}/`, { env: { ...env, SECKILL_URL: closed } }), { id });
  refuses(t, await sale('list', { env: elsewhere }), /no answer from .*ECONNREFUSED/);
  refuses(t, await sale(`list --url ${cluster.url}`, { env: elsewhere }), /refused the operator token/);
  refuses(t, await sale(`list --url ${cluster.url}`, { env: { SECKILL_DATA: data } }), /set SECKILL_OPERATOR_TOKEN/);
  refuses(t, await sale('list --url localhost:8080'), /--url must look like/);
  refuses(t, await sale(`list --data ${join(data, 'absent')}`), /no cluster is running/);
  refuses(t, await sale(`list --url ${await serve(t, (_, reply) => reply.end('<html>'))}`), /not Seckill's/);
});

t.test('a restock whose reply is cut off is sent again, and adds its units once', async (t) => {
  const id = await api.sale({ stock: 1 });
  let calls = 0;
  const url = await serve(t, async (request, reply) => {
    const body = Buffer.concat(await request.toArray());
    const answer = await api.operate('POST', request.url, body, { key: request.headers['idempotency-key'] });
    if (++calls === 1) reply.write('{"id":', () => reply.destroy());
    else reply.end(JSON.stringify(answer.body));
  });
  t.match(await json(`restock ${id} 5 --url ${url}`), { total: 6 });
  t.equal(calls, 2);
});

t.test('a delete whose reply is lost is reported as done, unlike one of a sale that never was', async (t) => {
  const id = await api.sale({ stock: 1 });
  let calls = 0;
  const url = await serve(t, async (request, reply) => {
    const { status, body } = await api.operate('DELETE', request.url);
    if (++calls === 1) reply.destroy();
    else reply.writeHead(status).end(JSON.stringify(body));
  });
  t.has(await sale(`delete ${id} --url ${url}`), { exitCode: 0, stdout: `Deleted ${id}.` });
  refuses(t, await sale(`delete ${id} --url ${url}`), /unknown_sale/);
});

t.test('orders cross pages whole and in order, and a reader may stop early', async (t) => {
  const id = await api.sale({ stock: 5000 });
  t.same(await json(`orders ${id}`), []);
  await times(30, async () => {
    for (let bought = 0; bought < 70; bought++) await api.buy(id);
  });
  const orders = await api.orders(id);
  t.equal(orders.length, 2100);
  t.equal(JSON.stringify(await json(`orders ${id}`)), JSON.stringify(orders));
  const firstCells = (await sale(`orders ${id} --csv`)).stdout.split('\n').map((line) => line.split(',')[0]);
  t.equal(firstCells.slice(1).join(), orders.map(({ orderId }) => orderId).join());
  const table = (await sale(`orders ${id}`)).stdout;
  t.equal(table.match(/confirmed/g).length, 100);
  t.match(table, /the first 100/);
  t.has(await inShell('"$@" | head -c 1', ['sale', 'orders', id, '--csv'], env), { exitCode: 0, stderr: '' });
});

t.test('a buyer stays text in a spreadsheet', async (t) => {
  const id = await api.sale({ stock: 9 });
  const cells = {
    '=1+1': "'=1+1",
    '@a': "'@a",
    '-2': "'-2",
    'a,"b"': '"a,""b"""',
    'a;b': '"a;b"',
    'a;=1': `"a;'=1"`,
    '买家😀': '买家😀',
  };
  const expected = ['\ufefforderId,buyer,quantity,variant,status,createdAt,expiresAt,reference'];
  for (const buyer of Object.keys(cells)) await api.buy(id, { buyer });
  for (const { orderId, buyer, createdAt } of await api.orders(id)) {
    expected.push(`${orderId},${cells[buyer]},1,,confirmed,${createdAt},,`);
  }
  const { stdout } = await sale(`orders ${id} --csv`, { encoding: 'buffer' });
  t.same(Buffer.from(stdout).toString().split('\n'), expected);
  t.same(
    (await json(`orders ${id} --buyer 买家😀`)).map(({ buyer }) => buyer),
    ['买家😀'],
  );
});

t.test('audit exits 1 for a sale that oversold', async (t) => {
  const id = await api.sale({ stock: 1, strategy: 'none', lab: { workMs: 500 } });
  t.match(await sale(`audit ${id}`), { exitCode: 0, stdout: /adds up/ });
  await times(5, () => api.buy(id));
  t.match(await sale(`audit ${id}`), { exitCode: 1, stdout: /does not add up: oversold by \d/ });
});

t.test("demo reset refills the demo sales, and keeps a shop's own of the same id", async (t) => {
  await api.sale({ stock: 500, open: false }, 'atomic');
  await api.sale({ stock: 10 }, '10');
  await api.buy('10');
  t.match((await seckill(['demo', 'reset'], { env })).stdout, /^Reset 10, none, .*\nKept atomic:/);
  t.equal((await api.stock('10')).stock, 10);
  t.equal((await api.stock('atomic')).stock, 500);
});
