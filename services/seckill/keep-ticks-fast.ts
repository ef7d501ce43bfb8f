// Node's HTTP server calls process.nextTick several times a request. If a full collection runs while no tick is pending,
// as one does during start-up, V8 forgets the shape of a tick and makes every later one the slow way: 8% of a replica's
// time on Node 20. Holding on to one tick keeps its shape alive.
import { executionAsyncResource } from 'node:async_hooks';

export const keptTicks: object[] = [];

process.nextTick(() => keptTicks.push(executionAsyncResource()));
