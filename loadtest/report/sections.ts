import type { Ratio, Report, Result, Settings } from '../results.js';
import { duration, listSettings } from './format.js';
import { scenarioTitle } from './tables.js';

/** The results that can be compared with one another: one scenario or fault, on one number of replicas. */
export interface Section {
  title: string;
  summary: string;
  /** The settings of one round that all its results share. */
  settings: string;
  results: Result[];
  ratios: string[];
  /** Where a result was set up differently, was not judged, or was only partly checked. */
  notes: string[];
}

export function sectionsOf({ scenarios, results, ratios }: Report): Section[] {
  return scenarios.flatMap(({ name, summary }) => {
    const ofScenario = results.filter((result) => result.scenario === name);
    const replicaCounts = [...new Set(ofScenario.map((result) => result.replicas))].sort((a, b) => a - b);
    return replicaCounts.map((replicas) => {
      const own = ofScenario.filter((result) => result.replicas === replicas);
      const isShared = (key: string) => new Set(own.map((result) => result.settings[key])).size === 1;
      return {
        title: scenarioTitle(name, replicas),
        summary,
        settings: listSettings(pick(own[0]!.settings, isShared)),
        results: own,
        ratios: ratios.filter((ratio) => ratio.scenario === name && ratio.replicas === replicas).map(describeRatio),
        notes: own.flatMap((result) => notesOn(result, listSettings(pick(result.settings, (key) => !isShared(key))))),
      };
    });
  });
}

const pick = (settings: Settings, keep: (key: string) => boolean): Settings =>
  Object.fromEntries(Object.entries(settings).filter(([key]) => keep(key)));

const describeRatio = ({ slower, faster, ratio }: Ratio): string =>
  `${slower.strategy} took ${duration(slower.elapsedMs)} and ${faster.strategy} ${duration(faster.elapsedMs)}: ` +
  `${ratio.toFixed(1)}x as long for the same work.`;

function notesOn({ strategy, unjudged, unchecked, control }: Result, ownSettings: string): string[] {
  const notes = [];
  if (unjudged) notes.push(`${strategy} was not judged: ${unjudged}`);
  if (unchecked?.length) notes.push(`${strategy} could not be checked for: ${unchecked.join(', ')}`);
  if (control) notes.push(`${strategy} is the control: it is there to fail, to show that the lab can tell`);
  if (ownSettings) notes.push(`${strategy} ran with ${ownSettings}`);
  return notes.map((note) => note.replace(/\.?$/, '.'));
}
