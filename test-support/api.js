import { createSigner } from 'fast-jwt';
import { Agent, request } from 'undici';

const dispatcher = new Agent({ keepAliveTimeout: 500, keepAliveMaxTimeout: 500 });
let salesMade = 0;

/** A client for a cluster or one replica. Every call resolves to `{status, headers, body}`, whatever the status. */
export function apiOf({ url, operatorToken, buyerSecret }) {
  async function call(method, path, { token, key, body, headers, signal } = {}) {
    const isJson = typeof body === 'object' && !Buffer.isBuffer(body);
    const reply = await request(url + path, {
      method,
      dispatcher,
      signal,
      body: isJson ? JSON.stringify(body) : body,
      headers: {
        ...(token && { authorization: `Bearer ${token}` }),
        ...(key !== undefined && { 'idempotency-key': key }),
        ...(isJson && { 'content-type': 'application/json' }),
        ...headers,
      },
    });
    const text = await reply.body.text();
    const parsed = text && /json/.test(reply.headers['content-type']) ? JSON.parse(text) : text;
    return { status: reply.statusCode, headers: reply.headers, body: parsed };
  }

  const operate = (method, path, body, options) => call(method, path, { token: operatorToken, body, ...options });

  /** Every item of a paged list. */
  async function readAll(path, field) {
    const items = [];
    for (let cursor = ''; cursor !== null;) {
      const { body } = await operate('GET', `${path}?limit=10000&cursor=${cursor}`);
      items.push(...body[field]);
      cursor = body.behind === 0 ? null : body.cursor;
    }
    return items;
  }

  return {
    call,
    operate,
    /** Creates an open sale under a new id, and gives the id. */
    async sale(settings, id = `sale-${++salesMade}`) {
      const { status, body } = await operate('PUT', `/sales/${id}`, { open: true, ...settings });
      if (status !== 201) throw new Error(`could not create the sale: ${JSON.stringify(body)}`);
      return id;
    },
    buy: (id, { token, key, method = 'POST', signal, headers, ...query } = {}) =>
      call(method, `/kill?${new URLSearchParams({ id, ...query })}`, { token, key, signal, headers }),
    stock: async (id) => (await call('GET', `/stock?id=${id}`)).body,
    orders: (id) => readAll(`/sales/${id}/orders`, 'orders'),
    events: (id) => readAll(`/sales/${id}/events`, 'events'),
    audit: async (id) => (await operate('GET', `/sales/${id}/audit`)).body,
    tokenFor: (sub, claims) =>
      createSigner({ key: buyerSecret })({ sub, exp: Math.floor(Date.now() / 1000) + 3600, ...claims }),
  };
}

/** `won`, or the code of a refusal. */
export const outcomeOf = ({ status, body }) => (status === 201 ? 'won' : body.code);

/** How many replies had each outcome. */
export function tally(replies) {
  const counts = {};
  for (const reply of replies) counts[outcomeOf(reply)] = (counts[outcomeOf(reply)] ?? 0) + 1;
  return counts;
}

export const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));
