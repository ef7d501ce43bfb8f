import { join } from 'node:path';
import t from 'tap';
import { startRedis } from '#dist/infra/native/redis.js';
import { ask, roleOf, withRedis } from '#dist/infra/redis/admin.js';
import { tempFolder } from '../../test-support/temp-folder.js';
import { waitFor } from '../../test-support/wait-for.js';
import { emptyFolder } from './support.js';

const KEY = 'seckill:{drop}:orders';
t.jobs = 4;
t.setTimeout(180_000);

async function start(t, mode, folder) {
  const redis = await startRedis(mode, { folder });
  t.teardown(redis.stop);
  return redis;
}

async function write(redis, value, replicas = 2) {
  const primary = await redis.control.primary(KEY);
  await withRedis(primary.url, (client) => client.pipeline().set(KEY, value).wait(replicas, 0).exec(), 15_000);
  return primary;
}

const read = (redis) =>
  waitFor('the value', async () => [await ask((await redis.control.primary(KEY)).url, 'GET', KEY)]);

t.test('a data node syncs every write, evicts nothing, and wants its password', async (t) => {
  const { url } = await start(t, 'single');
  t.same(await ask(url, 'CONFIG', 'GET', 'appendfsync'), ['appendfsync', 'always']);
  t.same(await ask(url, 'CONFIG', 'GET', 'appendonly'), ['appendonly', 'yes']);
  t.same(await ask(url, 'CONFIG', 'GET', 'maxmemory-policy'), ['maxmemory-policy', 'noeviction']);
  await t.rejects(ask(url.replace(/:\w+@/, ''), 'GET', KEY), /NOAUTH/);
});

for (const mode of ['sentinel', 'cluster']) {
  t.test(`${mode}: a primary restarted at once, without its files, does not wipe its replicas`, async (t) => {
    const redis = await start(t, mode);
    const primary = await write(redis, 'kept');
    await primary.kill();
    emptyFolder(join(redis.folder, primary.name));
    await primary.start();
    await redis.control.whole();
    t.equal(await roleOf(primary.url), 'slave');
    t.same(await read(redis), ['kept']);
    t.equal(await ask(primary.url, 'DBSIZE'), 1, 'it has the data again');
  });

  t.test(`${mode}: a primary restarted at once with its files loses nothing`, async (t) => {
    const redis = await start(t, mode);
    const primary = await write(redis, 'kept');
    await primary.kill();
    await primary.start();
    await redis.control.whole();
    t.same(await read(redis), ['kept']);
    // In Cluster it leads on if no election ends in time.
    if (mode === 'sentinel') t.equal(await roleOf(primary.url), 'slave');
  });

  t.test(`${mode}: a new start follows the successor of a primary that died`, async (t) => {
    const folder = tempFolder(t);
    const first = await start(t, mode, folder);
    const primary = await write(first, 'old');
    await primary.kill();
    await write(first, 'new', 1);
    await first.stop();
    t.same(await read(await start(t, mode, folder)), ['new']);
  });

  t.test(`${mode}: a primary that lost its files while all were stopped does not wipe its replicas`, async (t) => {
    const folder = tempFolder(t);
    const first = await start(t, mode, folder);
    const primary = await write(first, 'kept');
    await first.stop();
    emptyFolder(join(folder, primary.name));
    t.same(await read(await start(t, mode, folder)), ['kept']);
  });
}
