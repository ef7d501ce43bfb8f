import { createDecoder, createVerifier } from 'fast-jwt';
import type { JWTVerifyGetKey } from 'jose';
import { ApiError, fault } from '../errors.js';
import { limits } from '../limits.js';
import { isBuyer } from '../routes/fields.js';

export interface TokenSettings {
  secret?: string;
  jwksUrl?: string;
  issuer?: string;
  audience?: string;
}

interface Claims {
  sub?: unknown;
  exp?: unknown;
  nbf?: unknown;
}

/** Gives the buyer that a token names, or throws `unauthorized`. HS256 is checked without leaving the turn. */
export type BuyerOf = (token: string) => string | Promise<string>;

const refuse = (reason: string): ApiError => new ApiError('unauthorized', `The buyer's token is not valid: ${reason}`);

export async function createBuyerOf(settings: TokenSettings, nowMs: () => number): Promise<BuyerOf> {
  const { secret, jwksUrl, issuer, audience } = settings;

  function toBuyer({ sub, exp, nbf }: Claims): string {
    if (typeof exp !== 'number') throw refuse('it has no exp.');
    if (exp * 1000 <= nowMs()) throw refuse('it has expired.');
    if (typeof nbf === 'number' && nbf * 1000 > nowMs()) throw refuse('its nbf is still to come.');
    const buyer = Number.isSafeInteger(sub) ? String(sub) : sub;
    if (!isBuyer(buyer)) throw refuse(`its sub must be 1 to ${limits.buyerCharacters} printable characters.`);
    return buyer;
  }

  const verifyShared =
    secret &&
    createVerifier({
      key: secret,
      algorithms: ['HS256'],
      // Times are checked against Redis's clock, in `toBuyer`.
      ignoreExpiration: true,
      ignoreNotBefore: true,
      // With a JWKS URL, issuer and audience describe that provider's tokens and not the shop's own.
      ...(!jwksUrl && issuer && { allowedIss: issuer }),
      ...(!jwksUrl && audience && { allowedAud: audience }),
      requiredClaims: ['sub', ...(!jwksUrl && issuer ? ['iss'] : []), ...(!jwksUrl && audience ? ['aud'] : [])],
    });

  function byShopSecret(token: string): string {
    if (!verifyShared) throw refuse('HS256 is not configured.');
    return toBuyer(orRefuse(() => verifyShared(token) as Claims));
  }
  if (!jwksUrl) return byShopSecret;

  const { createRemoteJWKSet, jwtVerify, errors } = await import('jose');
  const keys = createRemoteJWKSet(new URL(jwksUrl), { timeoutDuration: 1500, cooldownDuration: 5000 });
  const decode = createDecoder({ complete: true });

  async function byProviderKeys(token: string): Promise<string> {
    const options = { algorithms: ['RS256', 'ES256'], issuer, audience, currentDate: new Date(nowMs()) };
    // A provider that cannot be reached says nothing about the token.
    const keyFor: JWTVerifyGetKey = (...given) =>
      keys(...given).catch((error: unknown) => {
        const isTokenAtFault =
          error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWKSMultipleMatchingKeys;
        throw isTokenAtFault ? error : fault('unavailable', error);
      });
    const { payload } = await jwtVerify(token, keyFor, options).catch((error: Error) => {
      throw error instanceof ApiError ? error : refuse(error.message);
    });
    return toBuyer(payload);
  }

  return (token) => {
    const { header } = orRefuse(() => decode(token) as { header: { alg?: string } });
    return header.alg === 'HS256' ? byShopSecret(token) : byProviderKeys(token);
  };
}

function orRefuse<Result>(check: () => Result): Result {
  try {
    return check();
  } catch (error) {
    throw refuse((error as Error).message);
  }
}
