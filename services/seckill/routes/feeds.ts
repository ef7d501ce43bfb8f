import { ApiError } from '../errors.js';
import { formatPosition, parsePosition, type Position } from '../store/records.js';
import type { App, Services } from './context.js';
import { buyer, fields, pageSize, paging, saleParams as params } from './fields.js';
import * as replies from './replies.js';
import { eventView, orderView } from './views.js';

/** The two paged readings of a sale's log: its orders and its events. */
export function addFeedRoutes(app: App, { callers, log }: Services): void {
  app.get(
    '/sales/:id/orders',
    {
      schema: {
        ...replies.describe("List a sale's orders, or a buyer's own", ['operator', 'buyer'], { 200: replies.orders }),
        params,
        querystring: fields({ ...paging, buyer }),
      },
    },
    async (request) => {
      const { params, query } = request;
      const own = await callers.confinedTo(request);
      const wanted = query.buyer ?? own;
      if (own !== undefined && wanted !== own) throw new ApiError('unauthorized', 'buyer is not the sub of the token.');
      const range = [toCursor(query.cursor), pageSize(query.limit)] as const;
      const { sale, items, after, hasMore } = await (wanted === undefined
        ? log.orders(params.id, ...range)
        : log.ordersOf(params.id, wanted, ...range));
      return {
        orders: items.map((order) => orderView(sale.incarnation, order)),
        cursor: hasMore ? formatPosition(sale.incarnation, after) : null,
      };
    },
  );

  app.get(
    '/sales/:id/events',
    {
      onRequest: callers.operatorOnly,
      schema: {
        ...replies.describe("Follow a sale's changes", ['operator'], { 200: replies.events }),
        params,
        querystring: fields(paging),
      },
    },
    async ({ params, query }) => {
      const { sale, items, after } = await log.events(params.id, toCursor(query.cursor), pageSize(query.limit));
      return {
        events: items.map((entry) => eventView(sale.incarnation, entry)),
        cursor: formatPosition(sale.incarnation, after),
        behind: Math.max(0, sale.lastEvent - after),
      };
    },
  );
}

function toCursor(text: string | undefined): Position | undefined {
  if (!text) return undefined;
  const position = parsePosition(text);
  if (!position) throw new ApiError('invalid_request', `cursor must be ${paging.cursor.description}.`);
  return position;
}
