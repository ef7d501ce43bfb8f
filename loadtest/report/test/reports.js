/** Made-up reports, with every field that the renderers draw. */

export const result = (fields) => ({
  scenario: 'rush',
  strategy: 'batched',
  replicas: 2,
  condition: 'replicas',
  rounds: 1,
  stock: 10,
  sold: 10,
  requests: 2000,
  won: 10,
  refused: 1990,
  unknown: 0,
  retries: 0,
  busy: 0,
  refusals: { sold_out: 1990 },
  foreignReleases: 0,
  edgeHits: 0,
  oversold: 0,
  undersold: 0,
  duplicates: 0,
  lost: 0,
  elapsedMs: 500,
  requestsPerSecond: 4000,
  ordersPerSecond: 20,
  latencyMs: { p50: 4, p99: 31, max: 58 },
  promised: true,
  held: true,
  settings: { stock: 10, requests: 2000, connections: 100 },
  evidence: [],
  ...fields,
});

export const oversold = (by, fields) =>
  result({
    oversold: by,
    sold: 10 + by,
    held: false,
    promised: false,
    evidence: [{ check: 'oversold', detail: `${10 + by} units were sold of 10` }],
    ...fields,
  });

const racer = (replica, steps) => ({
  request: `${replica}-7`,
  buyer: null,
  replica,
  steps: steps.map(([step, atMs, rest]) => ({ step, atMs, ...rest })),
});

export const bareRace = {
  sale: 'rush-1',
  stock: 1,
  requests: [
    racer('replica-1', [
      ['read', 0, { stock: 1 }],
      ['wrote', 2.5, { stock: 0 }],
    ]),
    racer('replica-2', [
      ['read', 0.75, { stock: 1 }],
      ['wrote', 3.25, { stock: -1 }],
    ]),
  ],
};

export const expiredLeaseRace = {
  sale: 'slow-1',
  stock: 1,
  requests: [
    racer('replica-1', [
      ['read', 0, { stock: 3 }],
      ['locked', 10],
      ['read', 11, { stock: 1 }],
      ['working', 11.1],
      ['wrote', 312, { stock: 0 }],
      ['released', 313, { foreign: true }],
    ]),
    racer('replica-2', [
      ['locked', 210],
      ['read', 211, { stock: 1 }],
      ['wrote', 512, { stock: -1 }],
      ['released', 513],
    ]),
  ],
};

export function report(results, fields) {
  const names = (key) => [...new Set(results.map((each) => each[key]))];
  return {
    schemaVersion: 1,
    kind: 'compare',
    command: 'seckill compare --replicas 1,2',
    startedAt: '2026-01-02T03:04:05.000Z',
    elapsedMs: 61_000,
    verdict: { status: 'held', exitCode: 0, summary: 'none and setnx oversold; every promise held.', problems: [] },
    machine: { cpu: 'Example CPU', cores: 2, memoryBytes: 8 * 2 ** 30, os: 'Linux 6.1.0 x64' },
    versions: { node: '20.19.0', redis: '7.0.15' },
    settings: { driver: 'native' },
    scenarios: names('scenario').map((name) => ({ name, summary: `What ${name} does.` })),
    strategies: names('strategy').map((name) => ({ name, summary: `How ${name} works`, safeUnder: [] })),
    results,
    ratios: [],
    requirements: [],
    ...fields,
  };
}

const alone = { replicas: 1, condition: 'one-replica' };
const slow = { scenario: 'slow-holder', condition: 'slow-holder' };

export const comparison = report(
  [
    oversold(37, { strategy: 'none', ...alone, race: bareRace, control: true }),
    result({ strategy: 'setnx', ...alone }),
    result({ ...alone, edgeHits: 1500 }),
    oversold(52, { strategy: 'none', race: bareRace }),
    result({ strategy: 'setnx' }),
    result({ edgeHits: 1500 }),
    result({ scenario: 'sold-out-tail', strategy: 'setnx', elapsedMs: 48_000 }),
    result({ scenario: 'sold-out-tail', strategy: 'setnx-double-check', elapsedMs: 4000 }),
    oversold(2, {
      strategy: 'setnx',
      ...slow,
      foreignReleases: 11,
      settings: { leaseMs: 200 },
      race: expiredLeaseRace,
    }),
    result(slow),
  ],
  {
    ratios: [
      {
        scenario: 'sold-out-tail',
        replicas: 2,
        slower: { strategy: 'setnx', elapsedMs: 48_000 },
        faster: { strategy: 'setnx-double-check', elapsedMs: 4000 },
        ratio: 12,
      },
    ],
  },
);

const timeline = {
  bucketMs: 100,
  buckets: Array.from({ length: 40 }, (_, index) => {
    const stalled = index >= 10 && index < 22;
    return { atMs: index * 100, won: stalled ? 0 : 300, refused: stalled ? 0 : 40, failed: stalled ? 25 : 0 };
  }),
  marks: [{ label: 'kill -9 data-1', fromMs: 1000, toMs: 2000 }],
};

export const chaos = report(
  ['kill-replica', 'kill-holder', 'kill-redis', 'cut-connection', 'failover', 'kill-nginx'].flatMap((scenario) => [
    result({ scenario, timeline, faults: 1, stallMs: 1200 }),
    result({ scenario, timeline, faults: 1, strategy: 'batched-no-wait', lost: 3, held: false, promised: false }),
  ]),
  { kind: 'chaos' },
);

/** A probe in which every string is `text`. */
export const probeOf = (text) =>
  report(
    [
      oversold(1, {
        scenario: text,
        strategy: text,
        replicas: 0,
        condition: undefined,
        promised: true,
        unchecked: ['lost'],
        settings: { [text]: text },
        evidence: [{ check: 'oversold', detail: text }],
        race: { ...bareRace, sale: text, requests: bareRace.requests.map((each) => ({ ...each, replica: text })) },
        timeline: { ...timeline, marks: [{ label: text, fromMs: 0, toMs: 1 }] },
      }),
    ],
    { kind: 'probe', command: text, verdict: { status: 'broken', exitCode: 1, summary: text, problems: [text] } },
  );
