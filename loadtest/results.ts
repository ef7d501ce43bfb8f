/** What a run of `compare`, `chaos` or `probe` found. `report.json` is a `Report`, as it stands. */

/** What a scenario or a fault puts a strategy through. A strategy's `safeUnder` lists those it promises to survive. */
export const conditions = ['one-replica', 'replicas', 'slow-holder', 'frozen-holder', 'lost-lock'] as const;
export type Condition = (typeof conditions)[number];

/** The four checkers, each named for what it counts. */
export const checks = ['oversold', 'undersold', 'duplicates', 'lost'] as const;
export type Check = (typeof checks)[number];

/** `broken` outranks `unjudged`, which outranks `held`. */
export type Status = 'held' | 'broken' | 'unjudged';

export interface Report {
  schemaVersion: 1;
  kind: 'compare' | 'chaos' | 'probe';
  /** The command line that repeats the run, without secrets. */
  command: string;
  /** ISO 8601. */
  startedAt: string;
  elapsedMs: number;
  verdict: Verdict;
  machine: Machine;
  /** By program: `seckill`, `node`, `autocannon`, `redis`, `nginx`... */
  versions: Record<string, string>;
  /** Of the whole run, such as `driver`, `seed` or `url`. Each result has its own as well. */
  settings: Settings;
  /** Every scenario or fault in `results`, in the order to show them. */
  scenarios: { name: string; summary: string }[];
  /** Every strategy in `results`, in the order to show them. */
  strategies: { name: string; summary: string; safeUnder: Condition[] }[];
  results: Result[];
  ratios: Ratio[];
  requirements: RequirementOutcome[];
}

export type Settings = Record<string, string | number | boolean>;

export interface Verdict {
  status: Status;
  exitCode: 0 | 1 | 2;
  /** The verdict in a sentence or two of plain text. */
  summary: string;
  /** A sentence for each broken promise, missed requirement and reason why the run could not be judged. */
  problems: string[];
}

export interface Machine {
  cpu: string;
  cores: number;
  memoryBytes: number;
  /** Such as `Linux 6.1.0 x64`. */
  os: string;
}

/** One strategy under one scenario or fault. `stock`, the counts and `elapsedMs` are summed over its rounds. */
export interface Result extends Record<Check, number> {
  /** Under `chaos`, the fault's name; under `probe`, `probe`. */
  scenario: string;
  /** Under `probe`, the endpoint's host and path. */
  strategy: string;
  /** 0 under `probe`, which cannot know. */
  replicas: number;
  /** Absent under `probe`. */
  condition?: Condition;
  rounds: number;
  /** Rounds in which something was found. */
  failedRounds?: number;
  stock: number;
  /** Units in live orders at the end. */
  sold: number;
  /** `won + refused + unknown`. */
  requests: number;
  won: number;
  refused: number;
  unknown: number;
  /** Further sends of those requests, after a 503 or an unknown outcome. */
  retries: number;
  /** Replies of 503 `busy`, retried ones included. */
  busy: number;
  /** Refused requests by the `code` of their last reply. */
  refusals: Record<string, number>;
  foreignReleases: number;
  /** Requests answered by nginx's cache. The others reached a replica. */
  edgeHits: number;
  elapsedMs: number;
  requestsPerSecond: number;
  ordersPerSecond: number;
  /** From a request's first send (with `--rate`, from when it was due) to its last reply. */
  latencyMs: Latency;
  /** Whether the strategy claims to be safe under this condition. */
  promised: boolean;
  /** Whether it was judged and no checker found anything. When `unjudged` is set, false does not mean "oversold". */
  held: boolean;
  /** Why this result proves nothing, such as "no request won". Never set when something was found. */
  unjudged?: string;
  /** A promise that no checker counts, and that broke: "3 requests failed during a rolling restart". */
  violation?: string;
  /** Set on a row that is there to fail, to show that the lab can: `batched-no-wait`, or `none` in a rush. */
  control?: true;
  /** Checkers that could not be applied: `probe` has no order list, so it sees only `oversold`. */
  unchecked?: Check[];
  /** Of one round: `stock`, `requests`, `connections`, `rate`, `workMs`, `leaseMs`, `retryMs`, `redis`... */
  settings: Settings;
  /** A few examples of what each checker counted, a sentence each. */
  evidence: { check: Check; detail: string }[];
  /** Where the strategy oversold and the trace shows how. */
  race?: Race;
  /** Under `chaos`: the first round that failed, or else the first round. */
  timeline?: Timeline;
  /** Under `chaos`: how many faults landed. */
  faults?: number;
  /** Under `chaos`: the longest time from a fault on in which no request was answered with a win or a refusal. */
  stallMs?: number;
}

export interface Latency {
  p50: number;
  p99: number;
  max: number;
}

/** Two real requests that read the same stock and both wrote. */
export interface Race {
  sale: string;
  /** The stock that both read. */
  stock: number;
  /** In the order of their reads. */
  requests: [RacingRequest, RacingRequest];
}

export interface RacingRequest {
  request: string;
  buyer: string | null;
  replica: string;
  steps: RaceStep[];
}

export interface RaceStep {
  step: 'locked' | 'read' | 'working' | 'wrote' | 'released';
  /** Since the earliest step of the two requests. */
  atMs: number;
  /** `read`: the stock it saw. `wrote`: the stock it left. */
  stock?: number;
  /** `released`: it removed another holder's lock. */
  foreign?: boolean;
}

export interface Timeline {
  bucketMs: number;
  /** Replies in each bucket from the start of the load. `failed` are 503s and unknown outcomes. */
  buckets: { atMs: number; won: number; refused: number; failed: number }[];
  /** Each fault from when it struck to when it had healed, such as `kill -9 replica-1`. */
  marks: { label: string; fromMs: number; toMs: number }[];
}

/** How much longer one strategy took than another for the same work, as in `sold-out-tail`. */
export interface Ratio {
  scenario: string;
  replicas: number;
  slower: { strategy: string; elapsedMs: number };
  faster: { strategy: string; elapsedMs: number };
  ratio: number;
}

/** One `--require` against one result. */
export interface RequirementOutcome {
  /** As typed, such as `batched:p99<50`. */
  requirement: string;
  scenario: string;
  strategy: string;
  replicas: number;
  actual: number;
  met: boolean;
}
