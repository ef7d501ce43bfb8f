import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { ApiError, refusal, type Code, type Refusal } from '../errors.js';
import { limits } from '../limits.js';
import type { Database } from '../redis/database.js';
import type { Access } from '../redis/node.js';

/** In the order in which includes/call.lua names them. The braces keep a sale in one Redis Cluster slot. */
const KEY_NAMES = ['sale', 'log', 'buyers', 'states', 'holds', 'edge'];

export function saleKey(id: string, name = 'sale'): string {
  return `seckill:{${id}}:${name}`;
}

function readSource(path: string, included = new Set<string>()): string {
  if (included.has(path)) return '';
  included.add(path);
  const source = readFileSync(new URL(`./lua/${path}.lua`, import.meta.url), 'utf8');
  return source.replace(/^--#include (\S+)$/gm, (_, name: string) => readSource(`includes/${name}`, included));
}

export type Script<Call, Reply> = (database: Database, id: string, call: Call) => Promise<Reply & { result: string }>;

/** Runs `lua/<name>.lua` with the keys of each sale, and the call for it. */
export function loadScript<Reply>(
  name: string,
  access: Access,
): (database: Database, calls: [id: string, call: object][]) => Promise<Reply> {
  const source = readSource(name);
  const sha = createHash('sha1').update(source).digest('hex');
  return (database, calls) => {
    const isReplicated = database.topology.waitsForReplicas && access !== 'read';
    const given: string[] = [];
    for (const [id] of calls) for (const keyName of KEY_NAMES) given.push(saleKey(id, keyName));
    const keyCount = given.length;
    for (const [, call] of calls) given.push(JSON.stringify(isReplicated ? { ...call, replicated: true } : call));
    return database.run(access, given[0]!, (client) =>
      client.evalsha(sha, keyCount, ...given).catch((error: Error) => {
        if (!error.message.startsWith('NOSCRIPT')) throw error;
        return client.eval(source, keyCount, ...given);
      }),
    ) as Promise<Reply>;
  };
}

/** Makes `lua/<name>.lua` a function of a sale's id and the script's `call`. */
export function defineScript<Call extends object, Reply>(name: string, access: Access): Script<Call, Reply> {
  const run = loadScript<string>(name, access);
  return async (database, id, call) => JSON.parse(await run(database, [[id, call]])) as Reply & { result: string };
}

/** Refusals by the scripts' words for them. Most words are API codes; these say more than their code does. */
const refusals = new Map<string, Refusal>(
  Object.entries({
    unknown_variant: refusal(
      'invalid_request',
      "variant must name one of the sale's variants, or be left out if it has none.",
    ),
    buyer_required: refusal('invalid_request', "buyer is required by this sale: send a buyer's token, or buyer."),
    empty_window: refusal('invalid_request', 'endsAt must be after startsAt.'),
    too_much_stock: refusal('invalid_request', `quantity would take the stock past ${limits.stock}.`),
    no_stock_to_revive: refusal('hold_expired', 'The hold has expired, and too few units are left to revive it.'),
    no_allowance_to_revive: refusal(
      'hold_expired',
      "The hold has expired, and reviving it would pass the buyer's limit.",
    ),
  }),
);

/** The same object for the same word, so that a rush of refusals allocates nothing. */
export function refusalFor(word: string): Refusal {
  let known = refusals.get(word);
  if (!known) refusals.set(word, (known = refusal(word as Code)));
  return known;
}

/** For calls that have one caller to answer: ends the request unless the script replied `done`. */
export function expectDone<Reply extends { result: string }>(reply: Reply): Reply {
  if (reply.result === 'done') return reply;
  const { code, message } = refusalFor(reply.result);
  throw new ApiError(code, message);
}
