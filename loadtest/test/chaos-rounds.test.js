import pg from 'pg';
import t from 'tap';
import { playFaultRound } from '#dist/loadtest/chaos/fault-round.js';
import { planFaults } from '#dist/loadtest/chaos/plan.js';
import { scheduleOf } from '#dist/loadtest/chaos/schedule.js';
import { sinkDifference } from '#dist/loadtest/chaos/sink-table.js';
import { Tally } from '#dist/loadtest/judging/tally.js';
import { withSite } from '#dist/loadtest/site.js';
import { countsOf, nothingFound, registry } from './support.js';

const trialOf = (fault) => planFaults({ registry, faults: [fault], strategies: ['batched'], requests: 300 })[0];

await withSite('native', trialOf('kill-sink').cluster, async (site) => {
  async function play(trial, round = 0) {
    const tally = new Tally(trial.subject);
    const played = await playFaultRound(site, trial, scheduleOf(1, trial.fault.name, round, trial), tally.meter);
    tally.add(played);
    return { played, result: tally.result() };
  }

  await t.test('holds, confirms and cancels all reach the table of a sink that was killed', async (t) => {
    const { played, result } = await play(trialOf('kill-sink'));
    t.match(result, { held: true, faults: 1 });
    t.same([...new Set([...played.orders].map(({ status }) => status))].sort(), ['cancelled', 'confirmed', 'held']);
  });

  await t.test('a sink table that differs by one row is caught', async (t) => {
    await site.operator.createSale('tampered', { stock: 1, strategy: 'batched', limitPerBuyer: null });
    await fetch(`${site.cluster.url}/kill?id=tampered`, { method: 'POST' });
    t.equal(await sinkDifference(site, 'tampered'), undefined);
    const postgres = new pg.Client(await site.cluster.urlOf(site.cluster.processes('postgres')[0]));
    await postgres.connect();
    await postgres.query("update orders set quantity = 2 where sale_id = 'tampered'");
    await postgres.end();
    t.match(await sinkDifference(site, 'tampered', 0), 'lacks 1 of the orders and has 1 wrong');
  });

  await t.test('in every fourth round the stock runs out under the fault', async (t) => {
    const { result } = await play(trialOf('kill-redis'), 3);
    t.same({ ...countsOf(result), held: result.held }, { ...nothingFound, held: true });
    t.ok(result.stock <= 80 && result.refusals.sold_out > 0);
  });

  await t.test('a request that fails in a rolling restart breaks a promise', async (t) => {
    const trial = trialOf('kill-nginx');
    const { result } = await play({ ...trial, fault: { ...trial.fault, failsNoRequest: true } });
    t.match(result, { held: false, violation: /sends failed/ });
  });

  await t.test('a freeze that comes after the write does not count as a fault', async (t) => {
    const trial = trialOf('freeze-holder');
    const { played } = await play({ ...trial, lab: { ...trial.lab, workMs: 0 } });
    t.match(played, { faults: 0, missed: /wrote before it could be frozen/ });
  });
});
