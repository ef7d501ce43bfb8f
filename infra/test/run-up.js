import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { apiOf } from '../../test-support/api.js';
import { cliPath } from '../../test-support/operator-cli.js';
import { waitFor } from '../../test-support/wait-for.js';

/** Runs `seckill up` in a process group of its own, as a shell would. */
export function spawnUp(t, data, args = [], { env, cli = cliPath, ...options } = {}) {
  const child = spawn(process.execPath, [cli, 'up', '--data', data, '--port', '0', ...args], {
    env: { ...process.env, ...env },
    detached: true,
    ...options,
  });
  const run = { child, output: '', exited: once(child, 'close').then(([code]) => code) };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (run.output += chunk));
  t.teardown(() => (child.kill(), run.exited));
  return run;
}

/** The same, once it is ready. */
export async function runUp(t, data, args, options) {
  const run = spawnUp(t, data, args, options);
  const isSettled = () => run.output.includes('is ready at') || run.child.exitCode !== null;
  await waitFor('up to be ready', isSettled, { timeoutMs: 60_000 });
  if (run.child.exitCode !== null) throw new Error(run.output);
  const readFile = () => JSON.parse(readFileSync(join(data, 'cluster.json'), 'utf8'));
  return Object.assign(run, {
    readFile,
    api: apiOf(readFile()),
    pressCtrlC: () => (process.kill(-run.child.pid, 'SIGINT'), run.exited),
  });
}
