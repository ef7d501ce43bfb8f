import assert from 'node:assert/strict';
import fc from 'fast-check';
import t from 'tap';
import { orderView } from '#dist/services/seckill/routes/views.js';
import { Attempt } from '#dist/services/seckill/sales/attempt.js';
import { times } from '../../../test-support/api.js';
import { waitFor } from '../../../test-support/wait-for.js';
import { RulesModel } from './rules-model.js';
import { useRedis, useReplica, useStrategy } from './support.js';

const seed = Number(process.env.SEED ?? 1);
const redis = await useRedis(t);
const replicas = await times(2, () => useReplica(t, redis.env));
const [api] = replicas;

const maybe = (...values) => fc.constantFrom(undefined, ...values);
const variant = fc.constantFrom('S', 'M');
const request = fc.record({
  buyer: fc.constantFrom('ann', 'bob', 'cy', 'ann:k', '买家'),
  key: maybe('k', 'k:1', '0', 'n2'),
  quantity: fc.constantFrom(1, 1, 1, 2, 3),
  variant,
});
const onOrder = (verb, body) => fc.record({ verb: fc.constant(verb), nth: fc.nat(), body: fc.record(body) });
const step = fc.oneof(
  { weight: 6, arbitrary: fc.record({ verb: fc.constant('buy'), request }) },
  {
    weight: 2,
    arbitrary: fc.record({ verb: fc.constant('batch'), requests: fc.array(request, { minLength: 2, maxLength: 8 }) }),
  },
  { weight: 4, arbitrary: onOrder('confirm', { revive: maybe(true) }) },
  { weight: 3, arbitrary: onOrder('cancel', { restock: maybe(true, false), ifStatus: maybe('held', 'confirmed') }) },
  {
    weight: 2,
    arbitrary: fc.record({
      verb: fc.constant('restock'),
      body: fc.record({ variant, quantity: fc.constantFrom(-2, -1, 1, 4) }),
    }),
  },
  { weight: 1, arbitrary: fc.record({ verb: fc.constant('pause'), paused: fc.constantFrom(true, false, false) }) },
  { weight: 1, arbitrary: fc.constant({ verb: 'wait' }) },
);

const toAttempt = ({ buyer, key = '', quantity, variant }) =>
  new Attempt(buyer, key, quantity, variant, Date.now() + 5000, false);
const toAnswer = ({ code, incarnation, order }) => (order ? orderView(incarnation, order) : code);

/** Holds expire in real time, so the model learns of each expiry from the feed, and checks that it was due. */
async function play(t, strategy, steps, seen) {
  const settings = { variants: { S: 4, M: 7 }, limitPerBuyer: 3 };
  const id = await api.sale({ ...settings, strategy, holdSeconds: 1 });
  const { settle } = await useStrategy(t, redis, id);
  const model = new RulesModel(settings);
  let events = [];

  /** Applies the expiries that come next in the feed. */
  function catchUp() {
    for (let event; (event = events[model.events.length])?.type === 'expired';) {
      const order = model.orders.find(({ orderId }) => orderId === event.orderId);
      assert.equal(order.status, 'held');
      assert.ok(event.at >= order.expiresAt);
      model.expire(order);
    }
  }

  const answerOf = ({ status, body }) => (status < 300 ? body : body.code);
  async function send({ verb, request, requests, nth, body, paused }, replica) {
    const order = model.orders[nth % model.orders.length];
    switch (verb) {
      case 'buy':
        return [[answerOf(await replica.buy(id, request)), () => model.buy(request)]];
      case 'batch':
        return (await settle(requests.map(toAttempt))).map((outcome, at) => [
          toAnswer(outcome),
          () => model.buy(requests[at]),
        ]);
      case 'restock':
        return [[(await replica.operate('POST', `/sales/${id}/restock`, body)).body.code, () => model.restock(body)]];
      case 'pause':
        return [[(await replica.operate('PATCH', `/sales/${id}`, { paused })).body.code, () => model.pause(paused)]];
      case 'wait':
        await waitFor('the holds to expire', async () => (await replica.stock(id)).held === 0);
        return [];
      default:
        if (!order) return [];
        return [
          [
            answerOf(await replica.operate('POST', `/sales/${id}/orders/${order.orderId}/${verb}`, body)),
            () => model[verb](order, body),
          ],
        ];
    }
  }

  for (const [index, next] of steps.entries()) {
    // A step that met an expiry could have come before it or after, so none is taken close to a deadline.
    const isClose = ({ status, expiresAt }) => status === 'held' && Date.parse(expiresAt) - Date.now() < 300;
    if (model.orders.some(isClose)) await send({ verb: 'wait' }, api);
    events = await api.events(id);
    catchUp();

    const deadlines = model.orders
      .filter(({ status }) => status === 'held')
      .map(({ expiresAt }) => Date.parse(expiresAt));
    const firstDeadline = Math.min(Date.now() + 1000, ...deadlines);
    const answers = await send(next, replicas[index % 2]);
    const [feed, orders, stock] = await Promise.all([api.events(id), api.orders(id), api.stock(id)]);
    // A machine that stalled through a deadline leaves the order of things open. What was checked so far stands.
    if (next.verb !== 'wait' && Date.now() >= firstDeadline) return;

    for (const [answer, expect] of answers) {
      const expected = expect();
      seen.add(expected?.status ?? expected);
      if (typeof expected !== 'object') assert.equal(answer, expected);
      else assert.deepEqual([answer.orderId, answer.status], [(expected.orderId ??= answer.orderId), expected.status]);
      if (typeof expected === 'object') expected.expiresAt ??= answer.expiresAt;
    }
    events = feed;
    catchUp();
    const essence = ({ orderId, buyer, quantity, variant, status }) => ({ orderId, buyer, quantity, variant, status });
    assert.deepEqual(
      feed.map(({ type }) => type),
      model.events,
    );
    assert.deepEqual(orders.map(essence), model.orders.map(essence));
    assert.deepEqual({ sold: stock.sold, held: stock.held, variants: stock.variants }, model.counters);
    assert.equal(stock.stock + stock.sold, stock.total);
  }
  assert.equal((await api.audit(id)).ok, true);
}

t.test(
  `random buys, retries, confirms, cancels, expiries and restocks agree with the plain rules (seed ${seed})`,
  async (t) => {
    const seen = new Set();
    const games = fc.sample(fc.array(step, { minLength: 50, maxLength: 50 }), { seed, numRuns: 12 });
    const strategies = ['batched', 'atomic', 'optimistic', 'local-mutex'];
    await Promise.all(games.map((steps, index) => play(t, strategies[index % strategies.length], steps, seen)));
    for (const answer of [
      'held',
      'confirmed',
      'cancelled',
      'sold_out',
      'limit_reached',
      'key_reused',
      'hold_expired',
    ]) {
      t.ok(seen.has(answer), `the games met ${answer}`);
    }
  },
);
