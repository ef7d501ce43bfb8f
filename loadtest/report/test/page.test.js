import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import t from 'tap';
import { writeReport } from '#dist/loadtest/report/index.js';
import { needsBrowser, scrollsSideways, startBrowser } from '../../../test-support/browser.js';
import { chaos, comparison, probeOf, report, result } from './reports.js';

t.setTimeout(120_000);

t.test('report.html in Chromium', { ...needsBrowser, timeout: 120_000 }, async (t) => {
  const open = await startBrowser(t);
  const phone = { viewport: { width: 360, height: 740 }, offline: true };
  async function show(t, shown) {
    const dir = t.testdir();
    await writeReport(shown, dir);
    return open(pathToFileURL(join(dir, 'report.html')).href, phone);
  }
  const widthOf = async (locator) => (await locator.boundingBox()).width;

  await t.test('a comparison is one offline file that leads with the verdict and fits a phone', async (t) => {
    const { page, errors, requested } = await show(t, comparison);
    t.same(errors, []);
    t.equal(requested.length, 1);
    t.equal(await page.innerText('h1'), comparison.verdict.summary);
    t.same(await page.locator('.matrix tbody tr').first().locator('th, td').allInnerTexts(), [
      'none',
      '✗ oversold by 37',
      '✗ oversold by 52',
      '–',
    ]);
    t.notOk(await scrollsSideways(page));
    t.ok((await widthOf(page.locator('.matrix'))) <= 360, 'the matrix needs no scrolling');
    t.match(await page.innerText('main'), /Example CPU, 2 cores, 8 GiB[^]*redis 7.0.15[^]*driver native/);

    const barsOf = (name) => page.getByRole('img', { name }).first().locator('[aria-label=bar]');
    const [within, beyond] = await barsOf('Units sold').evaluateAll((groups) =>
      groups.map((group) => group.querySelector('rect').width.baseVal.value),
    );
    t.equal((beyond / within).toFixed(1), '3.7', '37 units beyond a stock of 10 are drawn to scale');
    const [replica, edge] = await barsOf('Requests a second').evaluateAll((groups) =>
      groups.map((group) => group.lastChild.width.baseVal.value),
    );
    t.equal((edge / replica).toFixed(1), '3.0', "the cache's 1,500 answers stand apart from the replicas' 500");

    t.same(await page.locator('.race h3').allInnerTexts(), [
      'none\nrush on 1 replica',
      'setnx\nslow-holder on 2 replicas',
    ]);
    t.match(await page.locator('.race svg').first().textContent(), /replica-1.*replica-2.*sees 1.*leaves 0.*leaves -1/);
  });

  await t.test('chaos has a timeline for each result, with its faults and its stall', async (t) => {
    const { page, errors } = await show(t, chaos);
    t.same(errors, []);
    t.equal(await page.getByRole('img', { name: 'Replies a second' }).count(), chaos.results.length);
    t.match(await page.locator('figure').first().innerText(), /kill -9 data-1, at 1 s for 1 s\s+Longest stall: 1.2 s/);
    t.notOk(await scrollsSideways(page));
  });

  await t.test("users' text stays text", async (t) => {
    const text = `"></svg><img src=x onerror='alert(1)'>&amp; 买家😀 ${'long'.repeat(40)}`;
    const { page, errors } = await show(t, probeOf(text));
    t.same(errors, []);
    t.equal(await page.locator('img, script').count(), 0);
    t.equal(await page.innerText('h1'), text);
    t.equal(await page.innerText('.results tbody th'), text);
    t.notOk(await scrollsSideways(page));
  });

  await t.test('a run in which nothing happened still draws', async (t) => {
    const nothing = { sold: 0, requests: 0, requestsPerSecond: 0, latencyMs: { p50: 0, p99: 0, max: 0 } };
    const timeline = { bucketMs: 100, buckets: [], marks: [] };
    const { page, errors } = await show(t, report([result({ ...nothing, timeline, held: false, unjudged: 'why' })]));
    t.same(errors, []);
    t.equal(await page.innerText('.matrix td'), '? not judged');
    t.notMatch(await page.content(), /NaN|undefined|Infinity/);
  });
});
