import { readFileSync } from 'node:fs';
import { defineStrategy } from '../strategy.js';
import { underSetnx, type Release } from './support/setnx-lock.js';
import { doubleChecked } from './support/steps.js';

const script = readFileSync(new URL('./support/compare-and-delete.lua', import.meta.url), 'utf8');
const deleteIfOwn: Release = (lockNode, name, owner) => lockNode.eval(script, 1, name, owner);

/** Never frees another's lock, and still oversells: a holder that outlasts its lease writes all the same. */
export const luaRelease = defineStrategy({
  name: 'lua-release',
  summary: 'As setnx-double-check, but releases by compare-and-delete.',
  needs: ['lock-nodes'],
  safeUnder: ['one-replica', 'replicas'],
  create: (deps) => ({ buy: doubleChecked(deps.store, underSetnx(deps, deleteIfOwn)) }),
});
