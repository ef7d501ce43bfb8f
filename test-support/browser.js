import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const names = ['chromium', 'chromium-browser', 'google-chrome'];
const executablePath =
  process.env.CHROMIUM ??
  [
    ...process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name))),
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  ].find((path) => existsSync(path));

/** The options of a test that needs a browser. */
export const needsBrowser = executablePath ? {} : { skip: 'no Chromium on PATH or in CHROMIUM' };

/** Starts Chromium for the length of test `t`. Each page that it opens records its errors and what it asked for. */
export async function startBrowser(t) {
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  t.teardown(() => browser.close());
  return async function open(url, contextOptions) {
    const page = await browser.newPage(contextOptions);
    const errors = [];
    const requested = [];
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('console', (message) => {
      // Chromium logs every 4xx reply as an error, and a refused purchase is one.
      if (message.type() === 'error' && !/status of 4\d\d/.test(message.text())) errors.push(message.text());
    });
    page.on('request', (request) => requested.push(request.url()));
    await page.goto(url);
    return { page, errors, requested };
  };
}

export const scrollsSideways = (page) => page.locator('html').evaluate((root) => root.scrollWidth > root.clientWidth);
