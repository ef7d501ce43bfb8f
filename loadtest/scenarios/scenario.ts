import type { Intent } from '../history/history.js';
import type { Lab } from '../operator.js';

/** The size of one round. Each figure has a flag of `compare` that overrides it. */
export interface Size extends Lab {
  stock: number;
  requests: number;
  connections: number;
  rate?: number;
}

export interface Scenario {
  name: string;
  summary: string;
  /** Its size, given the figures that the user chose. */
  size: (chosen: Partial<Size>) => Size;
  rounds: number;
  replicas: number[];
  limitPerBuyer: number | null;
  intent: (index: number) => Intent;
  /** The strategies that it is about, if not all. */
  strategies?: string[];
  /** A strategy that must oversell here, or else the load was too gentle to prove anything of the others. */
  control?: string;
  /** Up to this many rounds go to a strategy that is expected to oversell and has not yet: a race needs luck. */
  maxRounds?: number;
  /** Two strategies whose elapsed times are set against each other. */
  ratio?: [string, string];
  /** Its rounds sleep rather than compute, so all strategies can run at once. */
  sideBySide?: true;
}

export const ownBuyer = (index: number): Intent => ({ buyer: index, quantity: 1 });
export const ownBuyerAndKey = (index: number): Intent => ({ buyer: index, key: index, quantity: 1 });
