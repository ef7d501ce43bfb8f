import { once } from 'node:events';
import { createServer } from 'node:http';
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import t from 'tap';
import { outcomeOf } from '../../../test-support/api.js';
import { secrets, useRedis, useReplica } from './support.js';

const redis = await useRedis(t);
const api = await useReplica(t, redis.env);
const exp = Math.floor(Date.now() / 1000) + 3600;
const sign = (claims, key = Buffer.from(secrets.buyerSecret), header = { alg: 'HS256' }) =>
  new SignJWT(claims).setProtectedHeader(header).sign(key);

t.test("a closed sale sells to a token's sub, or to whom the operator names", async (t) => {
  const id = await api.sale({ stock: 9, open: false });
  t.equal(outcomeOf(await api.buy(id, { token: await sign({ sub: '买家', exp }) })), 'won');
  t.equal(outcomeOf(await api.buy(id, { token: await sign({ sub: 42, exp }), buyer: '42' })), 'won');
  t.equal(outcomeOf(await api.buy(id, { token: secrets.operatorToken, buyer: 'bob' })), 'won');
  t.equal(outcomeOf(await api.buy(id, { token: secrets.operatorToken })), 'invalid_request');
  t.equal(outcomeOf(await api.buy(id, { buyer: 'eve' })), 'unauthorized');
  t.strictSame(
    (await api.orders(id)).map(({ buyer }) => buyer),
    ['买家', '42', 'bob'],
  );
});

t.test("nothing is bought for anyone but a valid token's sub", async (t) => {
  const bad = {
    expired: await sign({ sub: 'ann', exp: exp - 3610 }),
    'no exp': await sign({ sub: 'ann' }),
    'exp as text': await sign({ sub: 'ann', exp: 'never' }),
    'not yet valid': await sign({ sub: 'ann', exp, nbf: exp - 60 }),
    'no sub': await sign({ exp }),
    'a sub that cannot be stored': await sign({ sub: 'a\tb', exp }),
    'alg none': new UnsecuredJWT({ sub: 'ann', exp }).encode(),
    'another algorithm': await sign({ sub: 'ann', exp }, undefined, { alg: 'HS512' }),
    'another secret': await sign({ sub: 'ann', exp }, Buffer.from('another-secret-altogether')),
    'no token at all': 'a.b.c',
  };
  for (const open of [false, true]) {
    const id = await api.sale({ stock: 9, open });
    for (const [what, token] of Object.entries(bad)) t.equal((await api.buy(id, { token })).status, 401, what);
    t.equal((await api.buy(id, { token: api.tokenFor('ann'), buyer: 'bob' })).status, 401, 'buyer= someone else');
    t.equal((await api.stock(id)).sold, 0);
  }
});

t.test("the operator's routes take the operator's token and no other", async (t) => {
  const id = await api.sale({ stock: 1 });
  const sale = `/sales/${id}`;
  const routes = [
    ...['GET', 'PUT', 'PATCH', 'DELETE'].map((method) => [method, sale]),
    ...['events', 'audit'].map((name) => ['GET', `${sale}/${name}`]),
    ...['restock', 'orders/x/confirm', 'orders/x/extend'].map((name) => ['POST', `${sale}/${name}`]),
  ];
  for (const token of [
    undefined,
    api.tokenFor('ann'),
    secrets.operatorToken.slice(0, -1),
    secrets.operatorToken.toUpperCase(),
  ]) {
    for (const [method, path] of routes)
      t.equal((await api.call(method, path, { token })).status, 401, `${method} ${path}`);
  }
  for (const [method, path] of [
    ['GET', 'orders'],
    ['GET', 'orders/x'],
    ['POST', 'orders/x/cancel'],
  ]) {
    t.equal((await api.call(method, `${sale}/${path}`)).status, 401, path);
  }
});

t.test('an issuer and an audience, once set, are required', async (t) => {
  const api = await useReplica(t, { ...redis.env, SECKILL_JWT_ISSUER: 'shop', SECKILL_JWT_AUDIENCE: 'drop' });
  const id = await api.sale({ stock: 9, open: false });
  const statusWith = async (claims) => (await api.buy(id, { token: api.tokenFor('ann', claims) })).status;
  for (const claims of [{}, { iss: 'shop' }, { iss: 'shop', aud: 'x' }, { iss: 'x', aud: 'drop' }])
    t.equal(await statusWith(claims), 401);
  t.equal(await statusWith({ iss: 'shop', aud: ['x', 'drop'] }), 201);
});

t.test("a provider's tokens are checked against its key set", async (t) => {
  const pairs = { RS256: await generateKeyPair('RS256'), ES256: await generateKeyPair('ES256') };
  const keys = await Promise.all(
    Object.entries(pairs).map(async ([kid, { publicKey }]) => ({ ...(await exportJWK(publicKey)), kid })),
  );
  let isUp = false;
  const provider = createServer((_, response) =>
    response.writeHead(isUp ? 200 : 500, { connection: 'close' }).end(JSON.stringify({ keys })),
  );
  await once(provider.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => provider.close());
  const api = await useReplica(t, {
    ...redis.env,
    SECKILL_JWKS_URL: `http://127.0.0.1:${provider.address().port}/keys`,
    SECKILL_JWT_ISSUER: 'provider',
    SECKILL_JWT_AUDIENCE: 'drop',
  });
  const id = await api.sale({ stock: 9, open: false });
  const buy = async (alg, claims, key = pairs[alg].privateKey, kid = alg) =>
    outcomeOf(
      await api.buy(id, {
        token: await sign({ sub: alg, exp, iss: 'provider', aud: 'drop', ...claims }, key, { alg, kid }),
      }),
    );

  t.equal(await buy('RS256'), 'unavailable', 'a provider that is down says nothing about the token');
  isUp = true;
  for (const claims of [{ iss: 'x' }, { aud: 'x' }, { aud: undefined }, { exp: undefined }, { exp: 1 }]) {
    t.equal(await buy('RS256', claims), 'unauthorized', JSON.stringify(claims));
  }
  const stranger = (await generateKeyPair('ES256')).privateKey;
  t.equal(await buy('ES256', {}, stranger), 'unauthorized');
  t.equal(await buy('ES256', {}, stranger, 'unknown-key'), 'unauthorized');
  t.strictSame([await buy('RS256'), await buy('ES256')], ['won', 'won']);
  t.equal(
    outcomeOf(await api.buy(id, { token: api.tokenFor('ann') })),
    'won',
    "the shop's own tokens work beside them",
  );
});
