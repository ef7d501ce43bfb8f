// Holds the docs' tables to the code.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import t from 'tap';
import { codes } from '#dist/services/seckill/errors.js';
import { Metrics } from '#dist/services/seckill/metrics.js';
import { settingsSchema } from '#dist/services/seckill/settings.js';
import { strategies } from '#dist/services/seckill/strategies/index.js';
import { conditions } from '#dist/services/seckill/strategy.js';

const read = (path) => readFileSync(path, 'utf8');
const pages = [
  'README.md',
  'CHANGELOG.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

/** The rows of the table whose header begins with `header`, without their backticks. */
function table(path, header) {
  const lines = read(path).split('\n');
  const body = lines.slice(lines.findIndex((line) => line.startsWith(header)) + 2);
  const end = body.findIndex((line) => !line.startsWith('|'));
  return body.slice(0, end).map((line) =>
    line
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim().replaceAll('`', '')),
  );
}

t.test("the replica's settings, with their defaults", async (t) => {
  const rows = table('docs/settings.md', '| variable');
  t.strictSame(
    rows.map(([name]) => name),
    Object.keys(settingsSchema.shape),
  );
  for (const [name, stated] of rows.filter(([name]) => name !== 'SECKILL_NAME')) {
    const { success, data } = settingsSchema.shape[name].safeParse(undefined);
    if (!success) t.equal(stated, 'required', name);
    else if (String(data ?? '')) t.equal(stated, String(data), name);
    else t.match(stated, /^(none|on, except|required, unless)/, name);
  }
});

t.test('every SECKILL_* name in the docs is read somewhere', async (t) => {
  const sources = ['cli', 'infra', 'services', 'scripts', 'test-support']
    .flatMap((part) => readdirSync(part, { recursive: true }).map((path) => join(part, path)))
    .concat(readdirSync('.'))
    .filter((path) => /\.(ts|js|sh|yml)$/.test(path) && !path.includes('/test/'));
  const namesIn = (paths) => new Set(paths.flatMap((path) => read(path).match(/SECKILL_[A-Z_]*[A-Z]\b/g) ?? []));
  const known = namesIn(sources);
  t.strictSame(
    [...namesIn(pages)].filter((name) => !known.has(name)),
    [],
  );
});

t.test("the codes, nginx's own among them", async (t) => {
  const statuses = Object.entries(codes).map(([code, { status }]) => [String(status), code]);
  t.strictSame(
    table('docs/api.md', '| status | code').map((row) => row.slice(0, 2)),
    statuses,
  );
  const own = [...read('nginx/nginx.conf').matchAll(/return (\d+) '(.*)';/g)];
  t.ok(own.length > 5);
  for (const [, status, json] of own)
    t.equal(codes[JSON.parse(json).code].status, status === '413' ? 400 : Number(status), json);
});

t.test('the strategies and their promises, each with a section', async (t) => {
  t.strictSame(
    table('docs/strategies.md', '| name | needs'),
    strategies.map(({ name, needs = [], safeUnder }) => [
      name,
      needs.join(),
      ...conditions.map((each) => (safeUnder.includes(each) ? 'yes' : 'no')),
    ]),
  );
  for (const { name } of strategies) t.ok(read('docs/strategies.md').includes(`\n## \`${name}\`\n`), name);
});

t.test('the metrics', async (t) => {
  const offered = new Metrics().registry.getMetricsAsArray().map(({ name, type }) => [name, type]);
  t.strictSame(
    table('docs/settings.md', '| metric')
      .map((row) => row.slice(0, 2))
      .sort(),
    offered.sort(),
  );
});

t.test('every link leads somewhere, and the README lists every page', async (t) => {
  const anchorsOf = (path) =>
    read(path)
      .match(/(?<=^#+ ).*/gm)
      .map((title) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
  for (const page of pages) {
    const prose = read(page).replace(/```[^]*?```/g, '');
    for (const [, path, anchor] of prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      t.ok(existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)), `${page} to ${path}#${anchor ?? ''}`);
    }
  }
  t.strictSame(
    pages.filter((page) => page.startsWith('docs/') && !read('README.md').includes(`(${page})`)),
    [],
  );
});
