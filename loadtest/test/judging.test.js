import t from 'tap';
import { planFaults } from '#dist/loadtest/chaos/plan.js';
import { scheduleOf } from '#dist/loadtest/chaos/schedule.js';
import { planTrials } from '#dist/loadtest/compare/plan.js';
import { parseRequirement } from '#dist/loadtest/judging/requirements.js';
import { Tally } from '#dist/loadtest/judging/tally.js';
import { judge } from '#dist/loadtest/judging/verdict.js';
import { RaceFinder } from '#dist/loadtest/trace/race-finder.js';
import { registry } from './support.js';

/** A sale of one unit that `winners` requests won. */
function resultWith(winners, subject, round) {
  const tally = new Tally({
    scenario: 'rush',
    strategy: 'mine',
    replicas: 2,
    promised: true,
    settings: {},
    ...subject,
  });
  const orders = Array.from({ length: winners }, (_, buyer) => ({ buyer, order: buyer, quantity: 1, status: 'held' }));
  const attempts = orders.map((order) => ({ ...order, outcome: 'won', sentMs: 0 }));
  tally.add({ total: 1, attempts, orders, elapsedMs: 80, ...round });
  return tally.result();
}

const exitCodeOf = (...results) => judge(results).exitCode;

t.test('an oversell fails the run only where safety was promised', async (t) => {
  t.equal(exitCodeOf(resultWith(1), resultWith(2, { promised: false })), 0);
  t.match(judge([resultWith(3)]), { exitCode: 1, problems: ['mine under rush on 2 replicas: 2 oversold.'] });
});

t.test('a run proves nothing if no request won, a fault never landed, or the control held', async (t) => {
  t.equal(exitCodeOf(resultWith(0)), 2);
  t.equal(exitCodeOf(resultWith(1, {}, { unjudged: 'the fault never landed' })), 2);
  t.equal(exitCodeOf(resultWith(1, { promised: false, control: true })), 2);
});

t.test('a broken promise outranks a result that could not be judged', async (t) => {
  t.equal(exitCodeOf(resultWith(0), resultWith(2)), 1);
  t.equal(exitCodeOf(resultWith(2, {}, { unjudged: 'the fault never landed' })), 1);
  t.equal(exitCodeOf(resultWith(1, {}, { violation: '3 sends failed' })), 1);
});

t.test('a requirement is read as people write it, and applies to the strategy that it names', async (t) => {
  const results = [resultWith(1), resultWith(1, { strategy: 'other' })];
  const outcomes = (text) => parseRequirement(text, [{ name: 'mine' }, { name: 'other' }])(results);
  t.same(
    outcomes('rps>=12.5').map(({ met }) => met),
    [true, true],
  );
  t.match(outcomes(' Mine: elapsedms < 80 ms'), { length: 1, 0: { strategy: 'mine', actual: 80, met: false } });
  t.has(judge(results, outcomes('won=2')), { exitCode: 1, summary: 'The run missed 2 requirements.' });
  t.throws(() => outcomes('p98<5'), /did you mean "p99"/);
  t.throws(() => outcomes('p99'), /cannot read --require/);
});

t.test('a promise is judged by the figures in force, not by the name of the scenario', async (t) => {
  const [slow] = planTrials({ registry, strategies: ['setnx'], replicas: [2], size: { workMs: 200, leaseMs: 100 } });
  t.match(slow.subject, { scenario: 'rush', condition: 'slow-holder', promised: false });
  const [plenty] = planTrials({ registry, strategies: ['none'], size: { stock: 100, requests: 100 } });
  t.notOk(plenty.subject.control, 'nothing can be oversold, so there is no control');
});

t.test('by default nothing runs that needs more than Redis, or that the driver cannot run', async (t) => {
  t.notOk(planTrials({ registry }).some(({ strategy }) => ['zookeeper', 'postgres-row-lock'].includes(strategy.name)));
  const faultsOn = (driver) => new Set(planFaults({ registry, driver }).map(({ fault }) => fault.name)).size;
  t.same([faultsOn('native'), faultsOn('docker')], [12, 10]);
});

t.test('a seed repeats its schedule, and another seed gives another', async (t) => {
  const scheduleFor = (seed) =>
    [0, 1, 2, 3].map((round) => {
      const { draw, ...schedule } = scheduleOf(seed, 'kill-redis', round, { connections: 16, requests: 0 });
      return { ...schedule, firstDraw: draw(0, 1e6) };
    });
  t.same(scheduleFor(7), scheduleFor(7));
  t.notSame(scheduleFor(7), scheduleFor(8));
});

t.test('a race is two requests that read the same stock while neither had written', async (t) => {
  const raceIn = (steps) => {
    const finder = new RaceFinder();
    for (const [atMs, [request, trace, stock]] of steps.entries()) {
      finder.add({ sale: 's', replica: 'replica-1', buyer: request, request, trace, stock, atMs });
    }
    return finder.find();
  };
  const oneAfterAnother = [
    ['a', 'read', 2],
    ['a', 'wrote', 1],
    ['b', 'read', 2],
    ['b', 'wrote', 1],
  ];
  const doubleChecked = [
    ['a', 'read', 2],
    ['b', 'read', 2],
    ['a', 'wrote', 1],
    ['b', 'read', 1],
    ['b', 'wrote', 0],
  ];
  const racing = [
    ['c', 'read', 1],
    ['d', 'read', 1],
    ['e', 'read', 1],
    ['c', 'wrote', 0],
    ['e', 'wrote', -1],
  ];
  t.equal(raceIn(oneAfterAnother), undefined);
  t.equal(raceIn(doubleChecked), undefined, 'only the last read before a write counts');
  t.match(raceIn([...oneAfterAnother, ...racing]), {
    stock: 1,
    requests: [
      {
        request: 'c',
        steps: [
          { step: 'read', atMs: 0 },
          { step: 'wrote', atMs: 3, stock: 0 },
        ],
      },
      {
        request: 'e',
        steps: [
          { step: 'read', atMs: 2 },
          { step: 'wrote', atMs: 4, stock: -1 },
        ],
      },
    ],
  });
});

t.test('the timeline is that of the first round that failed, or else the first whose fault landed', async (t) => {
  const drawn = (...rounds) => {
    const tally = new Tally({ scenario: 'kill-replica', strategy: 'mine', replicas: 2, promised: true, settings: {} });
    for (const [timeline, round] of rounds.entries()) {
      tally.add({ total: 0, attempts: [], orders: [], elapsedMs: 80, timeline, ...round });
    }
    return tally.result().timeline;
  };
  const [missed, landed, failed] = [{ faults: 0 }, { faults: 1 }, { faults: 1, violation: '3 sends failed' }];
  t.equal(drawn(missed, landed, missed, landed), 1);
  t.equal(drawn(landed, landed, failed, failed), 2);
});
