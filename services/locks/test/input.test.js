import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import tap from 'tap';
import { createLocks } from 'seckill/locks';
import { errorOf, rig, serverFor } from './support/rig.js';

const server = await serverFor(tap);

tap.test('bad input is refused by name, before anything is sent', async (t) => {
  const locks = await rig(t, server).locksBehindProxy();
  const lock = locks.lock('a');
  const cases = [
    [() => createLocks('redis://localhost'), /redis must be an ioredis client/],
    [() => createLocks(locks.redis, { watchdogMs: 0 }), /watchdogMs must be a whole number from 10 /],
    [() => createLocks(locks.redis, { watchdog: 1000 }), /unknown option watchdog: the options are prefix, /],
    [() => createLocks(locks.redis, { prefix: 'app{}:' }), /prefix must be/],
    [() => locks.lock(''), /name must be a string that is not empty/],
    [() => locks.latch(7), /name must be .*, not 7/],
    [() => lock.acquire({ waitMs: -1 }), /waitMs must be/],
    [() => lock.acquire({ waitMs: NaN }), /waitMs must be/],
    [() => lock.acquire({ waitMs: 2 ** 31 }), /waitMs must be/],
    [() => lock.acquire({ leaseMs: '3000' }), /leaseMs must be .*, not '3000'/],
    [() => lock.acquire({ timeout: 5 }), /unknown option timeout/],
    [() => lock.acquire({ permits: 1 }), /unknown option permits/],
    [() => lock.acquire({ signal: new AbortController() }), /signal must be an AbortSignal/],
    [() => lock.tryAcquire(5000), /options must be an object, not 5000/],
    [() => lock.run({ waitMs: 5 }), /work must be a function/],
    [() => locks.multiLock([]), /members must be a list of one or more/],
    [() => locks.multiLock('a'), /members must be/],
    [() => locks.multiLock([locks.readWriteLock('a')]), /members must be/],
    [() => locks.semaphore('a', 0), /permits must be a whole number from 1/],
    [() => locks.semaphore('a', 2).acquire({ permits: 3 }), /permits must be a whole number from 1 to 2, not 3/],
    [() => locks.latch('a').set(1.5), /count must be a whole number/],
    [() => locks.cached('a', () => 1), /ttlMs must be/],
    [() => locks.cached('a', 1, { ttlMs: 1 }), /load must be a function/],
  ];
  for (const [call, message] of cases)
    t.match(await errorOf(Promise.resolve().then(call)), { name: 'TypeError', message });
  t.equal(locks.proxy.scripts, 0);
});

tap.test('the largest values work', async (t) => {
  const locks = await rig(t, server).locks();
  const held = await locks.semaphore('a', 10 ** 12).acquire({ permits: 10 ** 12 - 1, leaseMs: 2 ** 31 - 1 });
  t.equal(await locks.semaphore('a', 10 ** 12).availablePermits(), 1);
  await held.release();
  await locks.latch('a').set(Number.MAX_SAFE_INTEGER);
  t.equal(await locks.latch('a').countDown(), Number.MAX_SAFE_INTEGER - 1);
});

tap.test('seckill/locks imports nothing but ioredis and Node', async (t) => {
  const folder = new URL('./', import.meta.resolve('seckill/locks'));
  const sources = readdirSync(folder).filter((file) => file.endsWith('.js'));
  const imports = sources.flatMap((file) =>
    [...readFileSync(new URL(file, folder), 'utf8').matchAll(/(?:from |import\(?\s*)'([^']+)'/g)].map(
      ([, name]) => name,
    ),
  );
  t.same([...new Set(imports.filter((name) => !/^(\.\/|node:)/.test(name)))], ['ioredis']);
  const script = "console.log(typeof require('seckill/locks').createLocks)";
  t.equal(
    execFileSync(process.execPath, ['--no-warnings', '-e', script], { cwd: folder, encoding: 'utf8' }),
    'function\n',
  );
});
