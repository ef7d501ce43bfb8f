import type { Cluster } from '../../infra/cluster.js';
import { until } from '../../infra/until.js';
import { withPostgres } from '../../infra/with-postgres.js';
import type { ListedOrder } from '../operator.js';
import type { Site } from '../round.js';

const catchUpMs = 30_000;

const describe = ({ orderId, buyer, quantity, status }: ListedOrder) => `${orderId} ${buyer} ${quantity} ${status}`;

export async function copiedOrders(cluster: Cluster, sale: string): Promise<ListedOrder[]> {
  const url = await cluster.urlOf(cluster.processes('postgres')[0]!);
  const query = 'select order_id as "orderId", buyer, quantity, status from orders where sale_id = $1';
  return (await withPostgres(url, (client) => client.query<ListedOrder>(query, [sale]))).rows;
}

/** Waits for the sink's table to equal the order list of a sale that has gone quiet. Says how they differ if it never does. */
export async function sinkDifference(
  { cluster, operator }: Site,
  sale: string,
  timeoutMs = catchUpMs,
): Promise<string | undefined> {
  const listed = new Set<string>();
  for await (const page of operator.eachOrder(sale)) for (const order of page) listed.add(describe(order));

  let difference = "the sink's table could not be read";
  async function isEqual(): Promise<boolean> {
    const rows = (await copiedOrders(cluster, sale)).map(describe);
    const matching = new Set(rows.filter((row) => listed.has(row))).size;
    difference = `the sink's table lacks ${listed.size - matching} of the orders and has ${rows.length - matching} wrong rows`;
    return matching === listed.size && matching === rows.length;
  }
  return until('the sink', isEqual, { timeoutMs, everyMs: 150 }).then(
    () => undefined,
    () => difference,
  );
}
