import { timingSafeEqual } from 'node:crypto';
import type { FastifyRequest } from 'fastify';
import { ApiError } from '../errors.js';
import type { BuyerOf } from './buyer-tokens.js';

export type Caller = { role: 'anyone' } | { role: 'operator' } | { role: 'buyer'; buyer: string };

const ANYONE: Caller = { role: 'anyone' };
const OPERATOR: Caller = { role: 'operator' };
const asBuyer = (buyer: string): Caller => ({ role: 'buyer', buyer });

/** Says who sent a request. A token that is sent must be valid, even where none is needed. */
export class Callers {
  readonly #operatorToken: Buffer;

  constructor(
    operatorToken: string,
    private readonly buyerOf: BuyerOf,
  ) {
    this.#operatorToken = Buffer.from(operatorToken);
  }

  identify(request: FastifyRequest): Caller | Promise<Caller> {
    const token = bearerToken(request);
    if (token === undefined) return ANYONE;
    if (this.#isOperator(token)) return OPERATOR;
    const buyer = this.buyerOf(token);
    return typeof buyer === 'string' ? asBuyer(buyer) : buyer.then(asBuyer);
  }

  /** An `onRequest` hook, so that a stranger learns nothing from validation. */
  readonly operatorOnly = (request: FastifyRequest, _reply: unknown, done: (error?: Error) => void): void => {
    const isOperator = this.#isOperator(bearerToken(request) ?? '');
    done(
      isOperator
        ? undefined
        : new ApiError('unauthorized', 'Send the operator token as "Authorization: Bearer <token>".'),
    );
  };

  /** The one buyer whose orders the caller may see, or undefined for the operator, who sees all. */
  async confinedTo(request: FastifyRequest): Promise<string | undefined> {
    const caller = await this.identify(request);
    if (caller.role === 'anyone') throw new ApiError('unauthorized');
    return caller.role === 'buyer' ? caller.buyer : undefined;
  }

  #isOperator(token: string): boolean {
    if (token.length > this.#operatorToken.length) return false;
    const given = Buffer.from(token, 'latin1');
    return given.length === this.#operatorToken.length && timingSafeEqual(given, this.#operatorToken);
  }
}

function bearerToken({ headers: { authorization } }: FastifyRequest): string | undefined {
  if (authorization === undefined) return undefined;
  const scheme = /^bearer +/i.exec(authorization);
  if (!scheme) throw new ApiError('unauthorized');
  return authorization.slice(scheme[0].length);
}
