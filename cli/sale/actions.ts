/** What each `seckill sale` command does: given the operator, the flags and then its arguments. */
import { randomUUID } from 'node:crypto';
import { type RuleFlags, rulesOf } from './flags.js';
import { type CreateFlags, newSaleBody } from './new-sale.js';
import { isRefusal, type Operator, Refusal, salePath } from './operator.js';
import { type Counters, describeSale, type Output, print, type Sale, salesTable, tableOf } from './print.js';

export { orders } from './orders.js';

const printSale = (flags: Output, sale: Sale, headline: string): void =>
  print(flags, sale, () => `${headline}\n${salesTable([sale])}`);

export async function create(operator: Operator, flags: CreateFlags & Output, id: string): Promise<void> {
  const request = { body: await newSaleBody(flags), headers: { 'content-type': 'application/json' } };
  const { status, body } = await operator.send<Sale>('PUT', salePath(id), request);
  const headline = status === 201 ? `Created ${id}.` : `${id} exists already, from the same settings.`;
  print(flags, body, () => `${headline}\n${describeSale(body)}`);
}

export async function list(operator: Operator, flags: Output): Promise<void> {
  const sales: Sale[] = [];
  for await (const page of operator.pages<Sale>('sales', 'sales')) sales.push(...page);
  print(flags, sales, () => salesTable(sales) || 'There is no sale. Make one with `seckill sale create`.');
}

export async function show(operator: Operator, flags: Output, id: string): Promise<void> {
  const sale = await operator.get<Sale>(salePath(id));
  print(flags, sale, () => describeSale(sale));
}

export async function restock(
  operator: Operator,
  { variant, key = randomUUID(), ...flags }: Output & { variant?: string; key?: string },
  id: string,
  quantity: number,
): Promise<void> {
  if (!/^[!-~]+$/.test(key)) throw new Error('--key takes visible ASCII characters only');
  const request = { json: { quantity, variant }, headers: { 'idempotency-key': key } };
  const { body } = await operator.send<Sale>('POST', salePath(id, '/restock'), request).catch((cause: Error) => {
    if (cause instanceof Refusal && cause.status < 500) throw cause;
    throw new Error(`${cause.message} To be sure that it happens only once, try again with --key ${key}`, { cause });
  });
  printSale(flags, body, `Restocked ${id}.`);
}

async function patch(operator: Operator, flags: Output, id: string, json: object, done: string): Promise<void> {
  const { body } = await operator.send<Sale>('PATCH', salePath(id), { json });
  printSale(flags, body, `${done} ${id}.`);
}

export async function change(operator: Operator, flags: RuleFlags & Output, id: string): Promise<void> {
  const rules = rulesOf(flags);
  if (Object.keys(rules).length === 0) throw new Error('give --limit-per-buyer, --starts-at or --ends-at');
  await patch(operator, flags, id, rules, 'Changed');
}

export const pause = (operator: Operator, flags: Output, id: string) =>
  patch(operator, flags, id, { paused: true }, 'Paused');

export const resume = (operator: Operator, flags: Output, id: string) =>
  patch(operator, flags, id, { paused: false }, 'Resumed');

export async function remove(operator: Operator, flags: Output & { force?: true }, id: string): Promise<void> {
  let isRepeat = false;
  const request = { searchParams: { force: flags.force }, hooks: { beforeRetry: [() => void (isRepeat = true)] } };
  await operator.send('DELETE', salePath(id), request).catch((cause: Error) => {
    // The try whose reply was lost has deleted it.
    if (isRepeat && isRefusal(cause, 'unknown_sale')) return;
    if (!isRefusal(cause, 'sale_has_orders')) throw cause;
    throw new Error(`${id} has orders. Export them first, then pass --force. (sale_has_orders)`, { cause });
  });
  print(flags, { id, deleted: true }, () => `Deleted ${id}.`);
}

interface Audit {
  ok: boolean;
  problems: string[];
  orders: number;
  recorded: Counters;
  recomputed: Counters;
}

export async function audit(operator: Operator, flags: Output, id: string): Promise<void> {
  // It reads every order, and nginx gives it five minutes.
  const { body } = await operator.send<Audit>('GET', salePath(id, '/audit'), { timeout: 310_000 });
  const rows = [
    { counters: 'as kept', ...body.recorded },
    { counters: `from ${body.orders.toLocaleString('en-US')} orders`, ...body.recomputed },
  ];
  const verdict = body.ok ? `${id} adds up.` : `${id} does not add up: ${body.problems.join('; ')}.`;
  print(flags, body, () => `${verdict}\n${tableOf(rows, ['counters', 'stock', 'sold', 'held', 'total'])}`);
  if (!body.ok) process.exitCode = 1;
}
