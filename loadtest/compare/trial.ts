import { Tally } from '../judging/tally.js';
import { runLoad } from '../load/load.js';
import type { Result } from '../results.js';
import { playRound, type Site } from '../round.js';
import type { Trial } from './plan.js';

export async function runTrial(site: Site, { scenario, subject, size, rounds, maxRounds }: Trial): Promise<Result> {
  const { stock, requests, connections, rate, ...lab } = size;
  const { limitPerBuyer, intent } = scenario;
  const tally = new Tally(subject);
  while (tally.rounds < (tally.failed ? rounds : maxRounds)) {
    const round = await playRound(
      site,
      { stock, strategy: subject.strategy, limitPerBuyer, lab },
      { meter: tally.meter },
      (_sale, buyers) => runLoad(site.cluster.url, buyers, { requests, connections, rate, intent }),
    );
    tally.add(round);
    if (round.unjudged) break;
  }
  return tally.result();
}
