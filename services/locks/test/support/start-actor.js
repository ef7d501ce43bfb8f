import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { spawnTied } from '#dist/infra/native/reaper.js';
import { waitFor } from '../../../../test-support/wait-for.js';

/** Starts actor.js. It is killed when the test ends. */
export function startActor(t, settings) {
  const command = [process.execPath, fileURLToPath(new URL('./actor.js', import.meta.url))];
  const child = spawnTied(command, { env: { ...process.env, ACTOR: JSON.stringify(settings) } });
  const exited = once(child, 'exit');
  const lines = [];
  createInterface(child.stdout).on('line', (line) => lines.push(JSON.parse(line)));
  child.stderr.pipe(process.stderr, { end: false });
  t.teardown(() => void child.kill('SIGKILL'));

  return {
    exited,
    signal: (name) => child.kill(name),
    /** Resolves with the lines of one event, once there are `count`. */
    said: (event, count = 1) =>
      waitFor(`the actor to say ${event}`, () => {
        const found = lines.filter((line) => line.event === event);
        return found.length >= count && found;
      }),
  };
}
