import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { tempFolder } from '../../test-support/temp-folder.js';
import { assertRefused, countsOf, nothingFound, resultOf, root, runLab } from './support.js';

const compare = (t, flags, ...more) => runLab(t, ['compare', ...flags.split(' '), ...more]);

/** A user's project, with this package installed and `source` as a strategy file. */
function strategyFile(t, source) {
  const project = tempFolder(t);
  mkdirSync(join(project, 'node_modules'));
  symlinkSync(root, join(project, 'node_modules/seckill'));
  writeFileSync(join(project, 'my strategy.mjs'), source);
  return ['--strategy-file', join(project, 'my strategy.mjs')];
}

t.test('a rush shows who oversells on one replica and on two, and how', async (t) => {
  const { exitCode, report, stdout, out } = await compare(t, '--strategies none,local-mutex,batched');
  t.equal(exitCode, 0);
  t.same(
    report.results.map(({ strategy, replicas, promised, held }) => [strategy, replicas, promised, held]),
    [
      ['none', 1, false, false],
      ['local-mutex', 1, true, true],
      ['batched', 1, true, true],
      ['none', 2, false, false],
      ['local-mutex', 2, false, false],
      ['batched', 2, true, true],
    ],
  );
  for (const { requests, rounds, settings, won, stock, oversold } of report.results) {
    t.same([requests, won], [rounds * settings.requests, stock + oversold]);
  }
  t.ok(resultOf(report, { strategy: 'batched' }).edgeHits > 0, 'nginx answered some');
  t.equal(resultOf(report, { strategy: 'none' }).edgeHits, 0);

  const { race } = resultOf(report, { strategy: 'local-mutex', replicas: 2 });
  t.not(race.requests[0].replica, race.requests[1].replica, 'a mutex races only across replicas');
  for (const { steps } of race.requests) {
    t.equal(steps.find(({ step }) => step === 'read').stock, race.stock);
    t.ok(steps.some(({ step }) => step === 'wrote'));
  }
  t.match(stdout, /local-mutex.*held.*oversold/);
  t.ok(existsSync(join(out, 'report.html')) && existsSync(join(out, 'report.md')));
});

t.test('a slow holder shows what each refinement of SETNX buys', async (t) => {
  const { exitCode, report } = await compare(
    t,
    '--scenario slow-holder --strategies setnx,setnx-double-check,lua-release,redlock',
  );
  t.equal(exitCode, 0);
  t.same(
    report.results.map(({ oversold, foreignReleases }) => [oversold > 0, foreignReleases > 0]),
    [
      [true, true],
      [true, true],
      [true, false],
      [false, false],
    ],
  );
});

t.test('drain, repeat-buyer and retry-storm sell what they should', async (t) => {
  const { exitCode, report } = await compare(
    t,
    '--scenario drain,repeat-buyer,retry-storm --strategies watchdog,batched --requests 250 --rounds 1',
  );
  t.equal(exitCode, 0);
  for (const strategy of ['watchdog', 'batched']) {
    t.match(resultOf(report, { strategy, scenario: 'drain' }), { won: 250, sold: 250, refused: 0 });
    t.match(resultOf(report, { strategy, scenario: 'repeat-buyer' }), { sold: 10, refusals: { limit_reached: 240 } });
    t.match(resultOf(report, { strategy, scenario: 'retry-storm' }), { sold: 45, won: 45 * 5 });
  }
});

t.test('the sold-out tail sets setnx against double-check', async (t) => {
  const { exitCode, report, stdout } = await compare(t, '--scenario sold-out-tail --requests 300 --retry-ms 20');
  const [{ slower, faster, ratio }] = report.ratios;
  t.equal(exitCode, 0);
  t.same([slower.strategy, faster.strategy].sort(), ['setnx', 'setnx-double-check']);
  t.ok(Math.abs(ratio - slower.elapsedMs / faster.elapsedMs) <= 0.051);
  t.match(stdout, 'as long for the same work');
});

t.test('a load too gentle to make the control oversell is not judged', async (t) => {
  const { exitCode, stdout } = await compare(
    t,
    '--strategies none,atomic --replicas 1 --connections 1 --rounds 1 --requests 40',
  );
  t.equal(exitCode, 2);
  t.match(stdout, /none .* is the control/);
});

t.test('at a fixed rate, a missed requirement fails the run', async (t) => {
  const flags =
    '--strategies batched --replicas 1 --rounds 1 --requests 200 --rate 400 --require lost=0 --require batched:rps>1000';
  const { exitCode, report } = await compare(t, flags);
  t.equal(exitCode, 1);
  t.same(
    report.requirements.map(({ met }) => met),
    [true, false],
  );
  t.match(report.results[0], { held: true, requests: 200 });
  t.match(report.command, "--require 'batched:rps>1000'");
});

t.test('ZooKeeper and PostgreSQL start for the strategies that need them', async (t) => {
  const { exitCode, report } = await compare(
    t,
    '--strategies zookeeper,postgres-row-lock --replicas 2 --rounds 1 --requests 60',
  );
  t.equal(exitCode, 0);
  t.match(report.results, [
    { held: true, won: 25 },
    { held: true, won: 25 },
  ]);
});

t.test("the manual's strategy file keeps its promises, and one that boasts is caught", async (t) => {
  const example = /```js\n(.*?)```/s.exec(readFileSync(join(root, 'docs/lab.md'), 'utf8'))[1];
  t.ok(example.trimEnd().split('\n').length <= 20);
  const unlocked = example.replace('no-lease', 'boaster').replace(/lockNode\.setnx\(.*?\)/, 'true');
  const files = [...strategyFile(t, example), ...strategyFile(t, unlocked)];
  const { exitCode, report } = await compare(
    t,
    '--scenario rush,slow-holder --strategies no-lease --replicas 2 --rounds 1',
    ...files,
  );
  t.equal(exitCode, 1);
  for (const scenario of ['rush', 'slow-holder']) {
    t.same(countsOf(resultOf(report, { scenario, strategy: 'no-lease' })), nothingFound);
    t.match(resultOf(report, { scenario, strategy: 'boaster' }), { promised: true, held: false, race: Object });
  }
});

t.test('a strategy with a bug is not judged, and its error is shown', async (t) => {
  const bugs = { throws: 'store.setle(sale, [request])', forgets: 'void (await store.settle(sale, [request]))' };
  const files = Object.entries(bugs).flatMap(([name, buy]) =>
    strategyFile(
      t,
      `export default { name: '${name}', summary: '', safeUnder: ['one-replica'],
        create: ({ store }) => ({ buy: async (sale, request) => ${buy} }) };`,
    ),
  );
  const { exitCode, stdout } = await compare(t, '--strategies throws,forgets --replicas 1 --rounds 1', ...files);
  t.equal(exitCode, 2);
  t.match(stdout, /throws under rush.*: a replica threw "store.setle is not a function"/);
  t.match(stdout, /forgets under rush.*: a replica threw ".*undefined/);
});

t.test('bad input gets one line that names the cause', async (t) => {
  const aFile = join(root, 'package.json');
  await assertRefused(
    t,
    ['compare', '--strategies', 'none,redlok'],
    'unknown strategy "redlok": did you mean "redlock"?',
  );
  await assertRefused(t, ['compare', '--scenario', 'slow_holder'], 'did you mean "slow-holder"?');
  await assertRefused(t, ['compare', '--replicas', '1,0'], /--replicas.*from 1 to 16/);
  await assertRefused(t, ['compare', '--requests', '1.5'], /--requests.*whole number/);
  await assertRefused(
    t,
    ['compare', '--strategies', 'none', '--require', 'batched:p99<5'],
    'unknown strategy in --require',
  );
  await assertRefused(t, ['compare', '--scenario', 'slow-holder', '--lease-ms', '4000'], 'lower --lease-ms');
  await assertRefused(t, ['compare', '--out', join(aFile, 'out')], 'cannot write the report');
  await assertRefused(
    t,
    ['compare', '--strategy-file', 'missing.js'],
    /strategy file .*missing\.js: there is no such file/,
  );
  await assertRefused(t, ['chaos', '--faults', 'kill-reddis'], 'did you mean "kill-redis"?');
  await assertRefused(t, ['chaos', '--faults', 'move-slot', '--driver', 'docker'], 'only --driver native');
});
