import { setImmediate } from 'node:timers/promises';
import ky, { type KyInstance, type Options } from 'ky';
import type { Target } from './target.js';

const PAGE_SIZE = 2000;

/** The API's answer to a call that it did not carry out. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    // A message may quote the body that was sent, line breaks and all.
    super(`${message.replace(/\p{Cc}+/gu, ' ')} (${code})`);
  }
}

export const isRefusal = (error: unknown, code: string): boolean => error instanceof Refusal && error.code === code;

/** Calls the operator's routes. Every call made through it must be safe to repeat, as it is after a passing failure. */
export class Operator {
  private readonly http: KyInstance;

  constructor(
    readonly url: string,
    readonly operatorToken: string,
  ) {
    this.http = ky.create({
      prefixUrl: url,
      headers: { authorization: `Bearer ${operatorToken}` },
      redirect: 'manual',
      timeout: 15_000,
      retry: { limit: 3, maxRetryAfter: 2000, methods: ['get', 'put', 'post', 'patch', 'delete'] },
      // Reading the body here puts it under the time-out and the retries, which otherwise end at the headers.
      async fetch(request) {
        const response = await fetch(request);
        return new Response(response.body && (await response.arrayBuffer()), response);
      },
    });
  }

  async send<Body>(method: string, path: string, options?: Options): Promise<{ status: number; body: Body }> {
    const response = await this.http(path, { method, ...options }).catch((error: Error & { response?: Response }) => {
      if (error.response) return error.response;
      const { code, message } = (error.cause ?? error) as NodeJS.ErrnoException;
      throw new Error(`no answer from ${this.url}: ${message || code}. Is the cluster running?`, { cause: error });
    });
    const { ok, status } = response;
    const body = (status === 204 ? {} : await response.json().catch(() => undefined)) as Partial<Refusal> | undefined;
    if (ok && body) return { status, body: body as Body };
    if (body?.code === 'unauthorized') throw new Refusal(status, body.code, `${this.url} refused the operator token.`);
    if (body?.code && body.message) throw new Refusal(status, body.code, body.message);
    throw new Error(`${this.url} answered ${method} /${path} with a ${status} that is not Seckill's. Check the URL.`);
  }

  async get<Body>(path: string, searchParams?: Record<string, string | number | undefined>): Promise<Body> {
    return (await this.send<Body>('GET', path, { searchParams })).body;
  }

  /** A list that the API pages under the field `name`, to its end or to `limit` items. */
  async *pages<Item>(path: string, name: string, { limit = Infinity, buyer }: { limit?: number; buyer?: string } = {}) {
    const ask = (cursor?: string) => {
      const page = this.get<Record<string, unknown>>(path, { cursor, buyer, limit: Math.min(limit, PAGE_SIZE) });
      // Its failure is met when it is awaited, if the caller reads on that far.
      page.catch(() => {});
      return page;
    };
    for (let next: ReturnType<typeof ask> | undefined = ask(); next;) {
      const { [name]: items, cursor }: Record<string, unknown> = await next;
      if (!Array.isArray(items)) throw new Error(`${this.url} sent no list of ${name}. Check the URL.`);
      limit -= items.length;
      next = typeof cursor === 'string' && limit > 0 ? ask(cursor) : undefined;
      // Lets that request leave, so that the cluster prepares the next page while the caller works on this one.
      await setImmediate();
      yield items as Item[];
    }
  }
}

export function salePath(id: string, rest = ''): string {
  // A URL drops these as steps of a path, so they would reach another route.
  if (/^\.{0,2}$/.test(id)) throw new Error(`"${id}" is not a sale id`);
  return `sales/${encodeURIComponent(id)}${rest}`;
}

/** A flag outranks the environment. The token in a data folder goes only to the address in that folder. */
export async function connect({ url, data }: Target): Promise<Operator> {
  const remote = url ?? (data === undefined ? process.env.SECKILL_URL?.trim() || undefined : undefined);
  if (remote === undefined) {
    const { readClusterFile } = await import('../../infra/cluster-file.js');
    const cluster = await readClusterFile(data ?? (process.env.SECKILL_DATA || '.seckill'));
    return new Operator(cluster.url, cluster.operatorToken);
  }
  const parsed = URL.parse(remote);
  if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.href !== parsed.origin + parsed.pathname) {
    throw new Error(`${url === undefined ? 'SECKILL_URL' : '--url'} must look like http://127.0.0.1:8080`);
  }
  const token = process.env.SECKILL_OPERATOR_TOKEN?.trim();
  if (!token) throw new Error(`set SECKILL_OPERATOR_TOKEN to the operator token of ${parsed.origin}`);
  if (/[^ -~]/.test(token)) throw new Error('SECKILL_OPERATOR_TOKEN has a character that no token has');
  return new Operator(parsed.href.replace(/\/$/, ''), token);
}
