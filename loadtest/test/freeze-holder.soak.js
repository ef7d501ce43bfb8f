import t from 'tap';
import { chaos } from '#dist/loadtest/chaos/chaos.js';
import { save, seed, sizeOf } from './soak-support.js';
import { registry, resultOf } from './support.js';

const rounds = sizeOf('RUNS', 10);
const unsafe = ['setnx', 'lua-release', 'redlock', 'watchdog'];
const safe = ['fenced', 'optimistic', 'atomic', 'batched'];

t.test(`a frozen holder tells the strategies apart ${rounds} times in ${rounds}`, async (t) => {
  const strategies = [...unsafe, ...safe];
  const command = `seckill chaos --faults freeze-holder --strategies ${strategies} --rounds ${rounds} --seed ${seed}`;
  const report = await chaos({ registry, faults: ['freeze-holder'], strategies, rounds, seed, command });
  for (const strategy of strategies) {
    const { faults, failedRounds, oversold, unjudged } = resultOf(report, { strategy });
    t.same(
      { faults, failedRounds, unjudged },
      { faults: rounds, failedRounds: unsafe.includes(strategy) ? rounds : 0, unjudged: undefined },
      `${strategy} oversold in ${failedRounds} of ${faults} freezes, by ${oversold} in all`,
    );
  }
  await save(t, report, 'freeze-holder');
});
