import { readdirSync } from 'node:fs';
import { execa } from 'execa';
import t from 'tap';
import { seckill } from '../../test-support/operator-cli.js';
import { tempFolder } from '../../test-support/temp-folder.js';
import { waitFor } from '../../test-support/wait-for.js';
import { runLab } from './support.js';

async function processTable() {
  const { stdout } = await execa('ps', ['-A', '-o', 'pid=,ppid=,stat=']);
  const rows = stdout.split('\n').map((line) => line.trim().split(/\s+/));
  return rows.filter(([, , state]) => !state.startsWith('Z')).map(([pid, parent]) => [Number(pid), Number(parent)]);
}

const descendantsOf = (ancestor, table) =>
  table.filter(([, parent]) => parent === ancestor).flatMap(([pid]) => [pid, ...descendantsOf(pid, table)]);

t.test('two runs at once do not meet', async (t) => {
  const run = (stock) =>
    runLab(t, ['compare', '--strategies', 'setnx-double-check', '--replicas', '1', '--stock', stock]);
  const runs = await Promise.all([run('7'), run('11')]);
  t.same(
    runs.map(({ exitCode, report }) => [exitCode, report.results[0].won]),
    [
      [0, 21],
      [0, 33],
    ],
  );
});

for (const signal of ['SIGINT', 'SIGKILL']) {
  t.test(`${signal} in the middle of a run leaves no process and no folder`, async (t) => {
    const TMPDIR = tempFolder(t);
    const flags = ['--strategies', 'atomic', '--replicas', '1', '--rate', '100', '--requests', '10000'];
    const run = seckill(['compare', ...flags], { env: { TMPDIR } });
    t.teardown(() => run.kill('SIGKILL'));
    let progress = '';
    run.stderr.on('data', (chunk) => (progress += chunk));
    await waitFor('the load to begin', () => progress.includes('rush: atomic'), { timeoutMs: 60_000 });
    const started = descendantsOf(run.pid, await processTable());
    t.ok(started.length >= 6, 'nginx, a replica and four Redis servers were running');

    run.kill(signal);
    t.not((await run).exitCode, 0);
    await t.resolves(
      waitFor('every process to end', async () => !(await processTable()).some(([pid]) => started.includes(pid))),
    );
    await t.resolves(waitFor('the folder to go', () => readdirSync(TMPDIR).length === 0));
  });
}
