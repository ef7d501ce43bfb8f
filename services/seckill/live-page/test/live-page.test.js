import t from 'tap';
import { createDemoSales } from '#dist/infra/demo-sales.js';
import { startNativeCluster } from '#dist/infra/native/index.js';
import { apiOf } from '../../../../test-support/api.js';
import { needsBrowser, scrollsSideways, startBrowser } from '../../../../test-support/browser.js';

t.test('the live page in Chromium', needsBrowser, async (t) => {
  const [cluster, open] = await Promise.all([startNativeCluster({ replicas: 2 }), startBrowser(t)]);
  t.teardown(() => cluster.stop());
  const api = apiOf(cluster);
  await createDemoSales(cluster);
  await api.sale({ stock: 5, open: false }, 'secret-drop');
  const { page, errors, requested } = await open(cluster.url, { viewport: { width: 360, height: 740 } });

  const card = (id) => page.getByRole('article', { name: id, exact: true });
  const textOf = (id, part) => card(id).locator(part).innerText();
  async function press(id, button) {
    await card(id).getByRole('button', { name: button }).click();
    await card(id).locator('.actions[aria-busy=false]').waitFor();
    return textOf(id, '.result');
  }

  await t.test('a rush takes none below zero, and batched to zero', async (t) => {
    const result = await press('none', 'Rush');
    const { stock, sold } = await api.stock('none');
    t.ok(stock < 0, `none has ${stock} left`);
    t.equal(await textOf('none', '.stock'), String(stock));
    t.equal(await textOf('none', '.state'), `oversold by ${-stock}`);
    t.equal(result, `${sold} won, ${100 - sold} sold out`);

    t.equal(await press('batched', 'Rush'), '10 won, 90 sold out');
    t.equal(await textOf('batched', '.stock'), '0');
  });

  await t.test('a visitor buys a variant of a new sale, within its limit', async (t) => {
    await api.sale({ variants: { S: 1, M: 2 }, limitPerBuyer: 1, holdSeconds: 600 }, 'tees');
    await card('tees').getByLabel('Variant').selectOption('M');
    const result = await press('tees', 'Buy one');
    const [{ orderId, variant }] = await api.orders('tees');
    t.same([result, variant], [`Yours: order ${orderId} is held.`, 'M']);
    t.equal(await textOf('tees', '.counts'), 'left · 1 sold of 3, 1 on hold');
    t.match(await press('tees', 'Buy one'), /limit/);
  });

  await t.test("others' purchases and deletions show by themselves", async (t) => {
    await api.buy('10', { quantity: 3 });
    await t.resolves(card('10').getByText('3 sold of 10').waitFor());
    await api.operate('DELETE', '/sales/tees?force=true');
    await t.resolves(card('tees').waitFor({ state: 'detached' }));
  });

  await t.test('it shows no sale that is not open, asks only the cluster, and fits a phone', async (t) => {
    t.notMatch(await page.content(), 'secret-drop');
    t.same([...new Set(requested.map((url) => new URL(url).origin))], [cluster.url]);
    t.notOk(await scrollsSideways(page));
    t.same(errors, []);
  });

  await t.test('it says when its figures are stale, and recovers', async (t) => {
    const [nginx] = cluster.processes('nginx');
    const warning = page.getByText('The cluster is not answering');
    await nginx.kill();
    await t.resolves(warning.waitFor());
    await nginx.start();
    await t.resolves(warning.waitFor({ state: 'detached' }));
  });
});
