import { once } from 'node:events';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import pg from 'pg';
import t from 'tap';
import { startPostgres } from '#dist/infra/native/postgres.js';
import { withPostgres } from '#dist/infra/with-postgres.js';
import { tempFolder } from '../../test-support/temp-folder.js';
import { waitFor } from '../../test-support/wait-for.js';
import { descendantsOf, survivorsOf } from './support.js';

t.setTimeout(120_000);

/** Keeps a backend computing for 40 s, during which it never looks whether its server is still there. */
async function keepBusy(url, owner) {
  const client = new pg.Client({ connectionString: url, statement_timeout: 40_000 }).on('error', () => {});
  await client.connect();
  client.query('DO $$ BEGIN LOOP END LOOP; END $$').catch(() => {});
  const isBusy = ({ command }) => / DO\s*$/.test(command);
  return waitFor('a busy backend', () => descendantsOf(owner).find(isBusy));
}

t.test('a backend in the middle of a query ends with a stop', async (t) => {
  const postgres = await startPostgres();
  t.teardown(postgres.stop);
  const backend = await keepBusy(postgres.url, process.pid);
  const stopping = postgres.stop();
  await t.resolves(waitFor('the backend to end', () => survivorsOf([backend]).length === 0));
  await stopping;
});

t.test('and with an owner that is killed', async (t) => {
  const script = `
    import { startPostgres } from '${import.meta.resolve('#dist/infra/native/postgres.js')}';
    console.log((await startPostgres()).url);`;
  const owner = execa(process.execPath, ['--input-type=module', '-e', script], { reject: false, stderr: 'inherit' });
  t.teardown(() => owner.kill('SIGKILL'));
  const [url] = await once(owner.stdout, 'data');
  const backend = await keepBusy(String(url).trim(), owner.pid);
  owner.kill('SIGKILL');
  await t.resolves(waitFor('the backend to end', () => survivorsOf([backend]).length === 0));
});

t.test(
  'its URL works under a PGSSLMODE meant for another server, and a lost connection only fails its query',
  async (t) => {
    t.intercept(process, 'env', { value: { ...process.env, PGSSLMODE: 'require' } });
    const { url, stop } = await startPostgres();
    t.teardown(stop);
    const ask = (query) => withPostgres(url, (client) => client.query(query));
    t.same((await ask('select 1 as one')).rows, [{ one: 1 }]);
    await t.rejects(ask('select pg_terminate_backend(pg_backend_pid())'), { code: '57P01' });
  },
);

t.test(
  'a copy of its folder, made after a crash and linked from another disk, opens whole under a new password',
  async (t) => {
    const [folder, copy, disk] = [tempFolder(t), tempFolder(t), tempFolder(t)];
    const first = await startPostgres({ folder });
    t.teardown(first.stop);
    await withPostgres(first.url, (client) => client.query('create table kept as select 7 as seven'));
    await first.processes('postgres')[0].kill();
    await execa('cp', ['-R', `${folder}/postgres/.`, disk]);
    symlinkSync(disk, join(copy, 'postgres'));
    // The pid that the crash left behind may by now be that of another server.
    const other = await startPostgres();
    t.teardown(other.stop);
    writeFileSync(join(disk, 'data', 'postmaster.pid'), `${other.processes('postgres')[0].pid}\n`);
    const second = await startPostgres({ folder: copy });
    t.teardown(second.stop);
    t.not(new URL(second.url).password, new URL(first.url).password);
    t.same((await withPostgres(second.url, (client) => client.query('table kept'))).rows, [{ seven: 7 }]);
  },
);
