// Data as released versions stored it. A sample is never edited: a new format adds one, and must still open these.
import t from 'tap';
import { useRedis, useReplica } from './support.js';

const at = Date.parse('2027-01-01T00:00:00Z');
const expiresAt = Date.parse('2127-01-01T00:00:00Z');
const key = (name) => `seckill:{old}:${name}`;
const id = (number) => `0123456789ab-${number}`;

const formatOne = [
  [
    'SET',
    key('sale'),
    `{"format":1,"incarnation":"0123456789ab","fingerprint":"eb92c20449af0c4f","createdAt":${at},"strategy":"batched",` +
      '"edgeCached":true,"open":true,"paused":false,"limitPerBuyer":3,"holdSeconds":600,"revision":0,"lastEvent":8,' +
      '"lastOrder":4,"stock":3,"sold":4,"held":2,"total":7,"variants":[{"name":"S","stock":3,"sold":4,"total":7}]}',
  ],
  ...[
    [1, '{"type":"created","quantity":5,"variants":[{"name":"S","stock":5,"sold":0,"total":5}]}'],
    [2, '1\tS\tann', '2\tS\tann', '1\tS\t买家'],
    [
      5,
      '{"type":"confirmed","number":2,"quantity":1,"variant":"S","was":"held","status":"confirmed","reference":"pay-1"}',
    ],
    [
      6,
      `{"type":"extended","number":3,"quantity":2,"variant":"S","was":"held","status":"held","expiresAt":${expiresAt}}`,
    ],
    [7, '{"type":"restocked","quantity":2,"variant":"S"}'],
    [8, '{"type":"confirmed","number":4,"quantity":1,"variant":"S","was":"held","status":"confirmed"}'],
  ].map(([first, ...lines]) => [
    'XADD',
    key('log'),
    `${first + lines.length - 1}-0`,
    'first',
    first,
    'at',
    at,
    'lines',
    lines.join('\n'),
  ]),
  ['HSET', key('buyers'), 'ann', '3\t2\t2\tfirst', 'ann\tn2', '3', 'ann\tksecond', '3', '买家', '1\t1\t4\t'],
  [
    'HSET',
    key('states'),
    '2',
    '{"status":"confirmed","reference":"pay-1"}',
    '3',
    `{"status":"held","expiresAt":${expiresAt}}`,
  ],
  ['HSET', key('states'), '4', '{"status":"confirmed"}', 'restock\tdelivery', '2\tS'],
  ['ZADD', key('holds'), expiresAt, '3\t2\tS\tann'],
  ...['all', 'open', 'holding'].map((name) => ['ZADD', `seckill:{sales}:index:${name}`, 0, 'old 0123456789ab']),
];

t.test('a sale stored in format 1 opens whole, and sells on', async (t) => {
  const redis = await useRedis(t);
  for (const command of formatOne) await redis.client.call(...command);
  const api = await useReplica(t, redis.env);

  t.has((await api.call('GET', '/sales')).body.sales, [{ id: 'old', stock: 3, held: 2, limitPerBuyer: 3 }]);
  t.has(await api.orders('old'), [
    { orderId: id(2), buyer: 'ann', status: 'confirmed', reference: 'pay-1', createdAt: '2027-01-01T00:00:00.000Z' },
    { orderId: id(3), buyer: 'ann', quantity: 2, status: 'held', expiresAt: '2127-01-01T00:00:00.000Z' },
    { orderId: id(4), buyer: '买家', variant: 'S', status: 'confirmed' },
  ]);
  t.equal((await api.events('old')).length, 8);
  t.equal((await api.operate('GET', '/sales/old/orders?buyer=ann')).body.orders.length, 2);

  const settings = { variants: { S: 5 }, open: true, limitPerBuyer: 3, holdSeconds: 600 };
  t.equal((await api.operate('PUT', '/sales/old', settings)).status, 200);
  t.equal(
    (await api.operate('POST', '/sales/old/restock', { quantity: 2, variant: 'S' }, { key: 'delivery' })).body.total,
    7,
  );
  const ann = { buyer: 'ann', variant: 'S' };
  t.equal((await api.buy('old', { ...ann, key: 'first' })).body.orderId, id(2));
  t.equal((await api.buy('old', { ...ann, key: 'second', quantity: 2 })).body.orderId, id(3));
  t.equal((await api.buy('old', ann)).body.code, 'limit_reached');

  await api.operate('POST', `/sales/old/orders/${id(3)}/cancel`);
  t.equal(await redis.client.exists(key('holds')), 0);
  t.has((await api.buy('old', ann)).body, { orderId: id(10), stock: 4 });
  t.equal((await api.audit('old')).ok, true);
});
