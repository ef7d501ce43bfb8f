/** The sales that a new cluster comes with: `10` on the default strategy, and one named after each strategy. */

export interface Operator {
  url: string;
  operatorToken: string;
}

export interface DemoSale {
  id: string;
  settings: { stock: number; open: true; strategy?: string; lab?: { workMs: number } };
}

const DEMO_STOCK = 10;
/** The same for every strategy. Without it, a browser's six connections seldom meet between a read and its write. */
const DEMO_WORK_MS = 50;

/** A refusal whose code is `tolerated` is an answer like any other. */
async function call<T>(
  operator: Operator,
  method: string,
  path: string,
  body?: object,
  tolerated?: string,
): Promise<T> {
  const response = await fetch(`${operator.url.replace(/\/$/, '')}${path}`, {
    method,
    headers: { authorization: `Bearer ${operator.operatorToken}`, ...(body && { 'content-type': 'application/json' }) },
    body: body && JSON.stringify(body),
    redirect: 'error',
    signal: AbortSignal.timeout(30_000),
  }).catch((error: Error) => {
    throw new Error(`cannot reach ${operator.url}: ${(error.cause as Error | undefined)?.message ?? error.message}`, {
      cause: error,
    });
  });
  const reply = (await response.json().catch(() => ({}))) as { code?: string; message?: string };
  if (response.ok || (tolerated && reply.code === tolerated)) return reply as T;
  throw new Error(`${method} ${path} answered ${response.status}: ${reply.message ?? response.statusText}`);
}

export async function listDemoSales(operator: Operator): Promise<DemoSale[]> {
  type Reply = { strategies: { name: string; available: boolean }[] };
  const { strategies } = await call<Reply>(operator, 'GET', '/strategies');
  const settings = { stock: DEMO_STOCK, open: true } as const;
  const named = strategies
    .filter(({ available }) => available)
    .map(({ name }) => ({ id: name, settings: { ...settings, strategy: name, lab: { workMs: DEMO_WORK_MS } } }));
  return [{ id: '10', settings }, ...named];
}

const create = (operator: Operator, { id, settings }: DemoSale): Promise<unknown> =>
  call(operator, 'PUT', `/sales/${encodeURIComponent(id)}`, settings, 'sale_exists');

/** Makes those that are absent, and leaves any other as it is. Resolves with the ids of all. */
export async function createDemoSales(operator: Operator): Promise<string[]> {
  const sales = await listDemoSales(operator);
  await Promise.all(sales.map((sale) => create(operator, sale)));
  return sales.map(({ id }) => id);
}

/**
 * Puts each back to 10 units and no orders. A sale that has a demo sale's id but was created with other settings is
 * somebody's own: it is `kept`, with its orders.
 */
export async function resetDemoSales(operator: Operator): Promise<{ reset: string[]; kept: string[] }> {
  const sales = await listDemoSales(operator);
  const resetOne = async (sale: DemoSale): Promise<boolean> => {
    if (((await create(operator, sale)) as { code?: string }).code === 'sale_exists') return false;
    await call(operator, 'DELETE', `/sales/${encodeURIComponent(sale.id)}?force=true`, undefined, 'unknown_sale');
    await create(operator, sale);
    return true;
  };
  const wasReset = await Promise.all(sales.map(resetOne));
  const idsWhere = (wanted: boolean): string[] => sales.filter((_, at) => wasReset[at] === wanted).map(({ id }) => id);
  return { reset: idsWhere(true), kept: idsWhere(false) };
}
