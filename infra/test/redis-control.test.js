import { Redis } from 'ioredis';
import t from 'tap';
import { startRedis } from '#dist/infra/native/redis.js';
import { ask } from '#dist/infra/redis/admin.js';

const KEY = 'seckill:{drop}:sold';
t.jobs = 3;
t.setTimeout(120_000);

async function start(t, mode) {
  const redis = await startRedis(mode);
  t.teardown(redis.stop);
  return redis;
}

t.test('a cut falls after a script has run and before its reply', async (t) => {
  const { url, control } = await start(t, 'single');
  for (let round = 0; round < 5; round++) {
    await ask(url, 'DEL', KEY);
    const client = new Redis(url, { retryStrategy: null });
    let answered = 0;
    const selling = (async () => {
      for (;;) answered = await client.eval("return redis.call('INCR', KEYS[1])", 1, KEY);
    })().catch((error) => error);
    t.equal(await control.cutConnections(KEY), 1);
    t.match(await selling, { message: /closed/ });
    t.equal(Number(await ask(url, 'GET', KEY)), answered + 1);
  }
});

t.test('a cut that meets no write is an error', async (t) => {
  const { control } = await start(t, 'single');
  await t.rejects(control.cutConnections(KEY), /a write whose connection could be cut/);
  await t.rejects(control.cutOffReplicas(KEY), /no replicas/);
  await t.rejects(control.moveSlot(KEY), /only Redis Cluster/);
});

t.test('a primary that is cut off takes writes: they arrive if it is healed, and are lost if it dies', async (t) => {
  const { control } = await start(t, 'sentinel');
  const { primary, heal } = await control.cutOffReplicas(KEY);
  await ask(primary.url, 'SET', KEY, 'healed');
  await heal();
  await control.whole();

  await control.cutOffReplicas(KEY);
  await ask(primary.url, 'SET', KEY, 'lost');
  await primary.kill();
  const successor = await control.primary(KEY);
  t.not(successor, primary);
  t.equal(await ask(successor.url, 'GET', KEY), 'healed');
});

t.test('a slot moves with all its keys', async (t) => {
  const { control } = await start(t, 'cluster');
  await ask((await control.primary(KEY)).url, 'MSET', KEY, 1, `${KEY}:more`, 2);
  const { from, to } = await control.moveSlot(KEY);
  t.equal(await control.primary(KEY), to);
  t.same(await ask(to.url, 'MGET', KEY, `${KEY}:more`), ['1', '2']);
  await t.rejects(ask(from.url, 'GET', KEY), /MOVED/);
});
