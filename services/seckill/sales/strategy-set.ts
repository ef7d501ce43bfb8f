import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { Redis } from 'ioredis';
import { z } from 'zod';
import { createLocks, type Locks } from '../../locks/index.js';
import { ApiError } from '../errors.js';
import { didYouMean } from '../spelling.js';
import { strategies as builtIn } from '../strategies/index.js';
import {
  conditions,
  needs,
  type Need,
  type Store,
  type Strategy,
  type StrategyDefinition,
  type StrategyDeps,
} from '../strategy.js';

export interface Resources {
  store: Store;
  lockNodes: Redis[];
  zookeeperUrl?: string;
  postgresUrl?: string;
}

const SETTING_FOR: Record<Need, string> = {
  'lock-nodes': 'SECKILL_LOCK_URLS',
  zookeeper: 'SECKILL_ZOOKEEPER_URL',
  postgres: 'SECKILL_POSTGRES_URL',
};

const definitionSchema = z.object({
  name: z.string().regex(/^[a-z0-9][a-z0-9-]{0,39}$/, 'expected up to 40 lower-case letters, digits and hyphens'),
  summary: z.string(),
  needs: z.array(z.enum(needs)).optional(),
  safeUnder: z.array(z.enum(conditions)),
  create: z.function(),
});

/** The registry, followed by the default exports of `files`. */
export async function loadDefinitions(files: string[]): Promise<StrategyDefinition[]> {
  const definitions = [...builtIn];
  for (const file of files) {
    const refuse = (problem: string): never => {
      throw new Error(`cannot use the strategy file ${file}: ${problem}`);
    };
    if (!existsSync(file)) refuse('there is no such file');
    const module = (await import(pathToFileURL(file).href).catch((error: Error) => refuse(error.message))) as {
      default: StrategyDefinition;
    };
    const [issue] = definitionSchema.safeParse(module.default).error?.issues ?? [];
    if (issue)
      refuse(`its default export must be a defineStrategy({...}): ${[...issue.path, issue.message].join(': ')}`);
    if (definitions.some(({ name }) => name === module.default.name))
      refuse(`the name ${module.default.name} is taken`);
    definitions.push(module.default);
  }
  return definitions;
}

/** The strategies of one replica. Each is started at its first use, so that one which nobody uses costs nothing. */
export class StrategySet {
  readonly #started = new Map<string, Promise<Strategy>>();
  readonly #toolkits = new Map<number, Locks>();

  constructor(
    readonly definitions: StrategyDefinition[],
    private readonly resources: Resources,
  ) {}

  isAvailable(definition: StrategyDefinition): boolean {
    return this.#missingNeed(definition) === undefined;
  }

  /** Throws `code`, with the reason, unless this replica can run the strategy. */
  find(name: string, code: 'invalid_request' | 'unavailable'): StrategyDefinition {
    const names = this.definitions.map((definition) => definition.name);
    const definition = this.definitions[names.indexOf(name)];
    if (!definition) throw new ApiError(code, `strategy must be one of ${names.join(', ')}.${didYouMean(name, names)}`);
    const missing = this.#missingNeed(definition);
    if (missing) throw new ApiError(code, `strategy ${name} needs ${missing}, and ${SETTING_FOR[missing]} is not set.`);
    return definition;
  }

  start(name: string): Promise<Strategy> {
    let started = this.#started.get(name);
    if (!started) {
      started = Promise.resolve(this.find(name, 'unavailable').create(this.#deps()));
      this.#started.set(name, started);
      started.catch(() => this.#started.delete(name));
    }
    return started;
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#started.values()].map(async (started) => (await started).close?.()));
    await Promise.allSettled([...this.#toolkits.values()].map((locks) => locks.close()));
  }

  #missingNeed(definition: StrategyDefinition): Need | undefined {
    const { lockNodes, zookeeperUrl, postgresUrl } = this.resources;
    const present = { 'lock-nodes': lockNodes[0], zookeeper: zookeeperUrl, postgres: postgresUrl };
    return definition.needs?.find((need) => !present[need]);
  }

  #deps(): StrategyDeps {
    const lockNode = this.resources.lockNodes[0]!;
    return {
      ...(this.resources as Required<Resources>),
      lockNode,
      locksFor: ({ lab: { leaseMs } }) => {
        const locks = this.#toolkits.get(leaseMs) ?? createLocks(lockNode, { watchdogMs: leaseMs });
        this.#toolkits.set(leaseMs, locks);
        return locks;
      },
    };
  }
}
