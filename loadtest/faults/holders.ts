import { ask } from '../../infra/redis/admin.js';
import { deadlineMs, nowMs } from '../clock.js';
import { killAndRestart, type Fault } from './fault.js';

const frozen = { workMs: 300, leaseMs: 600 };
/** Where no rival can get past the holder, the freeze ends here, well inside the holder's deadline. */
const maxFreezeMs = 2500;

export const freezeHolder: Fault = {
  name: 'freeze-holder',
  summary: 'The replica that holds the lock on the last unit is stopped past its lease, then resumed.',
  condition: 'frozen-holder',
  load: 'last-unit',
  lab: frozen,
  connections: 8,
  control: 'setnx',
  strike: ({ holder, writesAtMs, watch, sendRivals }) =>
    watch.mark(`freeze ${holder.name}`, async () => {
      await holder.freeze();
      const frozenMs = nowMs();
      sendRivals();
      await watch.sees(() => watch.writes > 0 && nowMs() > frozenMs + frozen.leaseMs, maxFreezeMs);
      await holder.resume();
      if (frozenMs >= writesAtMs) return 'the holder wrote before it could be frozen';
      // A holder that the deadline refuses says nothing about its lock.
      if (nowMs() - watch.startMs > deadlineMs - frozen.leaseMs) return "the freeze ran into the holder's deadline";
    }),
};

export const killHolder: Fault = {
  name: 'kill-holder',
  summary: 'The replica that holds the lock dies with it. The stall is how long the others wait.',
  condition: 'replicas',
  load: 'flow',
  lab: { workMs: 60, leaseMs: 1000 },
  connections: 8,
  async strike(scene) {
    const { holder, writesAtMs, watch } = scene;
    // The signal is sent as the call begins; the call ends only when the process has been reaped.
    const wasInTime = nowMs() < writesAtMs;
    await killAndRestart(scene, holder, () => watch.seesAnswers(1, 15_000));
    if (!wasInTime) return 'the holder wrote before it could be killed';
  },
};

/** For a rival to take the lock and read the stock. */
const rivalMs = 300;

export const loseLockNode: Fault = {
  name: 'lose-lock-node',
  summary: 'The first lock node loses a held lock, as in a failover.',
  condition: 'lost-lock',
  load: 'last-unit',
  lab: { workMs: 700, leaseMs: 3000 },
  connections: 8,
  control: 'lua-release',
  async strike({ cluster, writesAtMs, watch, sendRivals }) {
    const node = cluster.processes('lock')[0]!;
    await watch.mark(`empty ${node.name}`, async () => ask(await cluster.urlOf(node), 'FLUSHALL'));
    sendRivals();
    if (nowMs() + rivalMs > writesAtMs) return 'the holder had all but finished when its lock was lost';
  },
};
