import { setTimeout as sleep } from 'node:timers/promises';
import { Pool, type Dispatcher } from 'undici';
import { nowMs } from './clock.js';
import { numberOf, type Order } from './history/history.js';
import { orderList } from './history/lists.js';
import type { PackedList } from './history/packed-list.js';

export interface Lab {
  workMs?: number;
  leaseMs?: number;
  retryMs?: number;
}

export interface SaleSettings {
  stock: number;
  strategy: string;
  limitPerBuyer: number | null;
  holdSeconds?: number;
  lab?: Lab;
}

export interface ListedOrder {
  orderId: string;
  buyer: string | null;
  quantity: number;
  status: string;
}

/** The service's definite no. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly code: string,
  ) {
    super(message);
  }
}

const retryPauseMs = 100;

/** The operator's routes. Each call is safe to repeat, and is repeated through a fault until it has an answer. */
export class Operator {
  readonly #pool: Pool;
  readonly #token: string;
  readonly #patienceMs: number;

  constructor({ url, operatorToken }: { url: string; operatorToken: string }, patienceMs = 30_000) {
    this.#pool = new Pool(url, { headersTimeout: patienceMs, bodyTimeout: patienceMs });
    this.#token = operatorToken;
    this.#patienceMs = patienceMs;
  }

  async createSale(id: string, settings: SaleSettings): Promise<void> {
    await this.#call('PUT', `/sales/${id}`, { ...settings, open: true });
  }

  async deleteSale(id: string): Promise<void> {
    await this.#call('DELETE', `/sales/${id}?force=true`);
  }

  async stock(id: string): Promise<number> {
    return (await this.#call<{ stock: number }>('GET', `/stock?id=${id}`)).stock;
  }

  /** Takes unsold units off the sale. Its key makes this happen once a sale. */
  async withdraw(id: string, units: number): Promise<void> {
    await this.#call('POST', `/sales/${id}/restock`, { quantity: -units }, { 'idempotency-key': 'withdraw' });
  }

  async closeOrder(id: string, orderId: string, action: 'confirm' | 'cancel'): Promise<void> {
    await this.#call('POST', `/sales/${id}/orders/${orderId}/${action}`, {});
  }

  async *eachOrder(id: string): AsyncGenerator<ListedOrder[]> {
    let cursor: string | null = null;
    do {
      const query: string = new URLSearchParams({ limit: '10000', ...(cursor ? { cursor } : {}) }).toString();
      const page = await this.#call<{ orders: ListedOrder[]; cursor: string | null }>(
        'GET',
        `/sales/${id}/orders?${query}`,
      );
      yield page.orders;
      cursor = page.cursor;
    } while (cursor);
  }

  async orders(id: string): Promise<PackedList<Order>> {
    const orders = orderList();
    for await (const page of this.eachOrder(id)) {
      for (const { orderId, buyer, quantity, status } of page) {
        orders.push({ order: numberOf(orderId), buyer: numberOf(buyer), quantity, status });
      }
    }
    return orders;
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }

  /** One try, which gives the reply's text or throws. */
  async send(method: Dispatcher.HttpMethod, path: string, json?: object, extraHeaders = {}): Promise<string> {
    const headers = {
      authorization: `Bearer ${this.#token}`,
      ...(json && { 'content-type': 'application/json' }),
      ...extraHeaders,
    };
    const { statusCode, body } = await this.#pool.request({ method, path, headers, body: JSON.stringify(json) });
    const text = await body.text();
    if (statusCode < 300) return text;
    const message = `${method} ${path} answered ${statusCode} ${text.trim()}`;
    throw statusCode < 500 ? new Refusal(message, (JSON.parse(text) as { code: string }).code) : new Error(message);
  }

  async #call<Body>(...request: Parameters<Operator['send']>): Promise<Body> {
    const giveUpMs = nowMs() + this.#patienceMs;
    for (;;) {
      try {
        return JSON.parse((await this.send(...request)) || '{}') as Body;
      } catch (error) {
        if (error instanceof Refusal || this.#pool.destroyed || nowMs() > giveUpMs) throw error;
      }
      await sleep(retryPauseMs);
    }
  }
}
