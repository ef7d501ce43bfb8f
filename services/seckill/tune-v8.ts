/** Three habits of V8 that cost a server under a rush. */
import { executionAsyncResource } from 'node:async_hooks';
import { setFlagsFromString } from 'node:v8';

// Requests that wait for their batch look long-lived, so V8 would make later ones in the old heap, where each keeps all
// that it points to alive until a full collection.
setFlagsFromString('--no-allocation-site-pretenuring');

// On a machine with memory to spare, the heap would grow to four times what is live before it is collected.
setFlagsFromString('--heap-growing-percent=100');

// Node's HTTP server calls process.nextTick several times a request. If a full collection runs while no tick is pending,
// as one does during start-up, V8 forgets the shape of a tick and makes every later one the slow way: 8% of a replica's
// time on Node 20. Holding on to one tick keeps its shape alive.
export const keptTicks: object[] = [];
process.nextTick(() => keptTicks.push(executionAsyncResource()));
