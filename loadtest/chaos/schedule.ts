import { crc32 } from 'node:zlib';
import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { mersenne } from 'pure-rand/generator/mersenne';

/** A whole number from `min` to `max`. */
export type Draw = (min: number, max: number) => number;

/** What the seed decides of a round. Each strategy meets the same schedule. */
export interface Schedule {
  /** The fault strikes once this many orders have been written... */
  afterWrites: number;
  /** ...as soon as this replica, counted from 0, is about to write. */
  replica: number;
  /** Set in the rounds where the stock runs out under the fault. In the others it outlasts the fault. */
  scarceStock?: number;
  /** For what the shoppers buy, confirm and cancel. */
  draw: Draw;
}

interface Size {
  connections: number;
  requests: number;
}

export const replicas = 2;
const scarceEvery = 4;

export function scheduleOf(seed: number, fault: string, round: number, { connections, requests }: Size): Schedule {
  const generator = mersenne(crc32(`${seed} ${fault} ${round}`));
  const draw: Draw = (min, max) => uniformInt(generator, min, max);
  const isScarce = round % scarceEvery === scarceEvery - 1;
  const afterWrites = draw(Math.ceil(connections / 2), Math.max(connections * 2, isScarce ? 0 : requests));
  return {
    afterWrites,
    replica: draw(0, replicas - 1),
    scarceStock: isScarce ? afterWrites + draw(connections, connections * 3) : undefined,
    draw,
  };
}
