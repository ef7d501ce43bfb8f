import { ApiError } from '../errors.js';
import { limits } from '../limits.js';
import { audit } from '../sales/audit.js';
import type { App, Services } from './context.js';
import { deadlineOf } from './edge.js';
import { fields, integer, keyHeader, name, pageSize, paging, saleParams as params } from './fields.js';
import * as replies from './replies.js';
import { changesBody, saleBody, toChanges, toNewSale } from './sale-body.js';
import { saleView, stockView } from './views.js';

const { describe } = replies;

export function addSaleRoutes(app: App, { callers, sales, log, strategies, clock }: Services): void {
  const onRequest = callers.operatorOnly;

  app.get(
    '/stock',
    {
      schema: {
        ...describe("Read a sale's stock", ['anyone'], { 200: replies.stock }),
        querystring: fields({ id: name }, 'id'),
      },
    },
    async ({ query: { id } }) => stockView(id, await sales.read(id)),
  );

  app.get(
    '/sales',
    {
      schema: {
        ...describe('List the open sales, or all of them for the operator', ['anyone', 'operator'], {
          200: replies.sales,
        }),
        querystring: fields(paging),
      },
    },
    async (request) => {
      const { role } = await callers.identify(request);
      const limit = pageSize(request.query.limit);
      const found = await sales.list(role === 'operator' ? 'all' : 'open', request.query.cursor, limit + 1);
      const page = found.slice(0, limit);
      return {
        sales: page.map(([id, reading]) => saleView(id, reading)),
        cursor: found.length > limit ? page.at(-1)![0] : null,
      };
    },
  );

  app.get(
    '/sales/:id',
    { onRequest, schema: { ...describe('Read a sale', ['operator'], { 200: replies.sale }), params } },
    async ({ params: { id } }) => saleView(id, await sales.read(id)),
  );

  app.put(
    '/sales/:id',
    {
      onRequest,
      schema: {
        ...describe('Create a sale, unless it exists', ['operator'], { 200: replies.sale, 201: replies.sale }),
        params,
        body: saleBody,
      },
    },
    async (request, reply) => {
      const { id } = request.params;
      const created = await sales.create(id, toNewSale(request.body ?? {}, strategies), deadlineOf(request, clock));
      return reply.code(created.isNew ? 201 : 200).send(saleView(id, created));
    },
  );

  app.patch(
    '/sales/:id',
    {
      onRequest,
      schema: {
        ...describe('Change the window, the limit or the pause', ['operator'], { 200: replies.sale }),
        params,
        body: changesBody,
      },
    },
    async (request) => {
      const { id } = request.params;
      return saleView(id, await sales.change(id, toChanges(request.body ?? {}), deadlineOf(request, clock)));
    },
  );

  app.delete(
    '/sales/:id',
    {
      onRequest,
      schema: {
        ...describe('Delete a sale', ['operator'], { 204: { type: 'null', description: 'The sale is gone' } }),
        params,
        querystring: fields({ force: { type: 'string', enum: ['true', 'false'], description: 'true or false' } }),
      },
    },
    async (request, reply) => {
      await sales.delete(request.params.id, request.query.force === 'true', deadlineOf(request, clock));
      return reply.code(204).send();
    },
  );

  app.post(
    '/sales/:id/restock',
    {
      onRequest,
      schema: {
        ...describe('Add units, or withdraw unsold ones', ['operator'], { 200: replies.stock }),
        params,
        headers: keyHeader,
        body: fields({ quantity: integer(-limits.stock, limits.stock), variant: name }, 'quantity'),
      },
    },
    async (request) => {
      const { id } = request.params;
      const { quantity, variant = '' } = request.body;
      if (quantity === 0) throw new ApiError('invalid_request', 'quantity must not be 0.');
      const key = request.headers['idempotency-key'] ?? '';
      return stockView(id, await sales.restock(id, { quantity, variant, key }, deadlineOf(request, clock)));
    },
  );

  app.get(
    '/sales/:id/audit',
    {
      onRequest,
      schema: { ...describe('Recompute the counters from the orders', ['operator'], { 200: replies.audit }), params },
    },
    async ({ params: { id } }) => audit(log, id, (await sales.read(id)).sale),
  );
}
