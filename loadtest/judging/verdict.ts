import { checks, type RequirementOutcome, type Result, type Verdict } from '../results.js';

const list = new Intl.ListFormat('en-GB');
const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;
const failed = ({ held, unjudged }: Result) => !held && unjudged === undefined;

function where({ strategy, scenario, replicas }: Pick<Result, 'strategy' | 'scenario' | 'replicas'>): string {
  return replicas === 0 ? strategy : `${strategy} under ${scenario} on ${plural(replicas, 'replica')}`;
}

function whatBroke(result: Result): string {
  const counted = checks.filter((check) => result[check] > 0).map((check) => `${result[check]} ${check}`);
  return list.format(result.violation ? [...counted, result.violation] : counted);
}

/** A broken promise outranks a run that could not be judged, which outranks a pass. */
export function judge(results: Result[], requirements: RequirementOutcome[] = []): Verdict {
  const broken = results
    .filter((result) => result.promised && failed(result))
    .map((result) => `${where(result)}: ${whatBroke(result)}.`);
  const missed = requirements
    .filter(({ met }) => !met)
    .map((miss) => `${where(miss)} missed ${miss.requirement}, with ${miss.actual}.`);
  const unjudged = results.flatMap((result) => {
    if (result.unjudged) return [`${where(result)}: ${result.unjudged}.`];
    return result.control && result.held ? [`${where(result)} is the control and had to fail, but held.`] : [];
  });
  const problems = [...broken, ...missed, ...unjudged];

  if (broken.length > 0) {
    return { status: 'broken', exitCode: 1, summary: `${plural(broken.length, 'promise')} broke.`, problems };
  }
  if (missed.length > 0) {
    const summary = `The run missed ${plural(missed.length, 'requirement')}.`;
    return { status: 'broken', exitCode: 1, summary, problems };
  }
  if (unjudged.length > 0)
    return { status: 'unjudged', exitCode: 2, summary: 'The run could not be judged.', problems };
  return { status: 'held', exitCode: 0, summary: `Every promise held.${findings(results)}`, problems };
}

function findings(results: Result[]): string {
  const those = (did: (result: Result) => boolean, verb: string) => {
    const names = new Set(results.filter(did).map(({ strategy }) => strategy));
    return names.size === 0 ? '' : ` Where no promise was made, ${list.format(names)} ${verb}.`;
  };
  return those(({ oversold }) => oversold > 0, 'oversold') + those(({ lost }) => lost > 0, 'lost acknowledged orders');
}
