import type { FastifyRequest } from 'fastify';
import { ApiError } from '../errors.js';
import { limits } from '../limits.js';
import type { OrderTarget } from '../store/order-store.js';
import { parsePosition } from '../store/records.js';
import type { App, Services } from './context.js';
import { deadlineOf } from './edge.js';
import { fields, flag, integer, name, reference } from './fields.js';
import * as replies from './replies.js';
import { orderView } from './views.js';

const params = fields({ id: name, orderId: { type: 'string', description: 'the id of an order' } }, 'id', 'orderId');
const describe = (summary: string, ...callers: ('operator' | 'buyer')[]) => ({
  ...replies.describe(summary, callers, { 200: replies.order }),
  params,
});

/** One order: reading it, and each step of its life. Another buyer's order looks like one that does not exist. */
export function addOrderRoutes(app: App, { callers, orders, clock }: Services): void {
  const onRequest = callers.operatorOnly;

  function targetOf(request: FastifyRequest, orderId: string, buyer?: string): OrderTarget {
    const position = parsePosition(orderId) ?? { incarnation: '', number: 0 };
    return { ...position, buyer, deadline: deadlineOf(request, clock) };
  }

  app.get('/sales/:id/orders/:orderId', { schema: describe('Read an order', 'operator', 'buyer') }, async (request) => {
    const target = targetOf(request, request.params.orderId, await callers.confinedTo(request));
    const order = await orders.read(request.params.id, target);
    if (target.buyer !== undefined && target.buyer !== order.buyer) throw new ApiError('unknown_order');
    return orderView(target.incarnation, order);
  });

  app.post(
    '/sales/:id/orders/:orderId/confirm',
    { onRequest, schema: { ...describe('Confirm a hold', 'operator'), body: fields({ reference, revive: flag }) } },
    async (request) => {
      const target = targetOf(request, request.params.orderId);
      return orderView(target.incarnation, await orders.confirm(request.params.id, target, request.body));
    },
  );

  app.post(
    '/sales/:id/orders/:orderId/cancel',
    {
      schema: {
        ...describe("Cancel an order, or a buyer's own hold", 'operator', 'buyer'),
        body: fields({
          restock: flag,
          ifStatus: { type: 'string', enum: ['held', 'confirmed'], description: 'held or confirmed' },
        }),
      },
    },
    async (request) => {
      const target = targetOf(request, request.params.orderId, await callers.confinedTo(request));
      const asked = request.body ?? {};
      const isBuyer = target.buyer !== undefined;
      if (isBuyer && (asked.restock === false || asked.ifStatus === 'confirmed')) {
        throw new ApiError('unauthorized', 'A buyer may cancel only a hold, and its units go back on sale.');
      }
      return orderView(
        target.incarnation,
        await orders.cancel(request.params.id, target, isBuyer ? { ifStatus: 'held' } : asked),
      );
    },
  );

  app.post(
    '/sales/:id/orders/:orderId/extend',
    {
      onRequest,
      schema: {
        ...describe('Make a hold last until `seconds` from now', 'operator'),
        body: fields({ seconds: integer(1, limits.holdSeconds) }, 'seconds'),
      },
    },
    async (request) => {
      const target = targetOf(request, request.params.orderId);
      return orderView(target.incarnation, await orders.extend(request.params.id, target, request.body.seconds));
    },
  );
}
