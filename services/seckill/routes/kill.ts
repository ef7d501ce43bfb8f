import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Caller } from '../auth/callers.js';
import { ApiError, refusal } from '../errors.js';
import { limits } from '../limits.js';
import { Attempt } from '../sales/attempt.js';
import type { App, Services } from './context.js';
import { deadlineOf, offerToCache } from './edge.js';
import { buyer, digits, fields, integer, keyHeader, name } from './fields.js';
import { sendError, sendRefusal } from './refusals.js';
import * as replies from './replies.js';
import { sendJson } from './send.js';
import { purchaseJson } from './views.js';

const parameters = { id: name, quantity: digits(limits.quantity), buyer, variant: name };
type Parameters = { [Name in keyof typeof parameters]?: string };

/** JSON lets people write `"id": 10` and `"quantity": 2`. */
const orNumber = (text: object, min = 0, max = Number.MAX_SAFE_INTEGER) => ({
  ...integer(min, max),
  ...text,
  type: ['string', 'integer'],
});
const body = fields({
  id: orNumber(name),
  quantity: orNumber(parameters.quantity, 1, limits.quantity),
  buyer: orNumber(buyer),
  variant: orNumber(name),
});

const schema = {
  ...replies.describe('Buy', ['anyone', 'buyer', 'operator'], { 201: replies.purchase }),
  querystring: fields(parameters),
  headers: keyHeader,
};

export function addKillRoute(app: App, { callers, checkout, clock, metrics, logFault }: Services): void {
  async function handler(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const { id, quantity = '1', variant = '', buyer: named } = parametersOf(request);
    if (id === undefined) throw new ApiError('invalid_request', 'id is required.');
    const deadline = deadlineOf(request, clock);
    const identified = callers.identify(request);
    const caller = identified instanceof Promise ? await identified : identified;
    const key = (request.headers['idempotency-key'] as string | undefined) ?? '';
    const attempt = new Attempt(
      buyerOf(caller, named),
      key,
      Number(quantity),
      variant,
      deadline,
      caller.role !== 'anyone',
      reply.raw,
    );

    const outcome = await checkout.buy(id, attempt);

    metrics.countOutcome(outcome.code);
    if (attempt.mayBeCached) offerToCache(request, reply, `${id}/${variant}`);
    if (outcome.code === 'won') sendJson(reply, 201, purchaseJson(id, outcome));
    else sendRefusal(reply, outcome);
  }

  const errorHandler = (error: unknown, _request: unknown, reply: FastifyReply): void =>
    metrics.countOutcome(sendError(reply, error, logFault));

  app.get('/kill', { schema, errorHandler, exposeHeadRoute: false }, handler);
  app.post('/kill', { schema: { ...schema, body }, errorHandler }, handler);
  app.route({
    method: ['HEAD', 'PUT', 'PATCH', 'DELETE'],
    url: '/kill',
    schema: { hide: true },
    handler: (_request, reply) => sendRefusal(reply, refusal('method_not_allowed')),
  });
}

function parametersOf({ method, headers, query, body }: FastifyRequest): Parameters {
  // Fastify does not read the body of a GET, and to ignore one could buy something other than was meant.
  if (method === 'GET' && (Number(headers['content-length']) > 0 || headers['transfer-encoding'])) {
    throw new ApiError('invalid_request', 'A GET cannot have a body: use POST, or put the parameters in the query.');
  }
  if (!body) return query as Parameters;
  const merged: Record<string, string> = { ...(query as Parameters) };
  for (const [field, value] of Object.entries(body as Record<string, string | number>)) {
    if ((merged[field] ??= String(value)) !== String(value)) {
      throw new ApiError('invalid_request', `${field} has one value in the query and another in the body.`);
    }
  }
  return merged;
}

function buyerOf(caller: Caller, named: string | undefined): string {
  if (caller.role !== 'buyer') return named ?? '';
  if (named !== undefined && named !== caller.buyer)
    throw new ApiError('unauthorized', 'buyer is not the sub of the token.');
  return caller.buyer;
}
