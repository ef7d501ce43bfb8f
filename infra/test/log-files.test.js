import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { LogFiles } from '#dist/infra/native/log-files.js';
import { waitFor } from '../../test-support/wait-for.js';

t.test('a log keeps its newest five parts, across restarts, for its owner alone', async (t) => {
  const folder = t.testdir();
  for (let run = 1; run <= 7; run++) {
    const logs = new LogFiles(folder, (_, error) => t.error(error));
    logs.write('replica-1', String(run).padEnd(run < 7 ? 10 * 2 ** 20 : 0));
    await logs.close();
  }
  const parts = readdirSync(folder).map((name) => join(folder, name));
  t.strictSame(
    parts.map((part) => readFileSync(part, 'utf8').trim()),
    ['7', '6', '5', '4', '3'],
  );
  for (const part of parts) t.equal(statSync(part).mode & 0o777, 0o600);
});

t.test('lines reach the file in order while it is open, and a log that fails harms no other', async (t) => {
  const folder = t.testdir({ 'nginx.log': {} });
  const failed = [];
  const logs = new LogFiles(folder, (name) => failed.push(name));
  for (const line of ['one', 'two']) {
    for (const name of ['nginx', 'data-1']) logs.write(name, line);
    await waitFor(line, () => readFileSync(join(folder, 'data-1.log'), 'utf8').includes(line));
  }
  await logs.close();
  t.equal(readFileSync(join(folder, 'data-1.log'), 'utf8'), 'one\ntwo\n');
  t.strictSame(failed, ['nginx']);
});
