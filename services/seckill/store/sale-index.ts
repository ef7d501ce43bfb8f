import type { Database } from '../redis/database.js';
import type { SaleRecord } from './records.js';

export type IndexName = 'all' | 'open' | 'holding';

export interface IndexEntry {
  id: string;
  incarnation: string;
}

const keyOf = (name: IndexName): string => `seckill:{sales}:index:${name}`;

/**
 * Lists of sales, sorted by id. On Redis Cluster they cannot change atomically with a sale, so an entry is added before
 * its sale is made and removed after it is gone, and readers skip one that leads nowhere. An entry names an incarnation:
 * a late removal cannot hide a newer sale of the same id.
 */
export class SaleIndex {
  constructor(private readonly database: Database) {}

  add(id: string, sale: Pick<SaleRecord, 'incarnation' | 'open' | 'holdSeconds'>): Promise<unknown> {
    return Promise.all(
      keysFor(sale).map((key) =>
        this.database.run('write', key, (client) => client.zadd(key, 0, `${id} ${sale.incarnation}`)),
      ),
    );
  }

  /** A failure leaves an entry that readers skip, so it is no failure of the caller's. */
  remove(id: string, sale: Pick<SaleRecord, 'incarnation' | 'open' | 'holdSeconds'>): Promise<unknown> {
    return Promise.allSettled(
      keysFor(sale).map((key) =>
        this.database.run('write', key, (client) => client.zrem(key, `${id} ${sale.incarnation}`)),
      ),
    );
  }

  /** Up to `count` entries after the given one. */
  async read(name: IndexName, after: IndexEntry | undefined, count: number): Promise<IndexEntry[]> {
    const key = keyOf(name);
    const from = after ? `(${after.id} ${after.incarnation}` : '-';
    const members = await this.database.run('read', key, (client) =>
      client.zrangebylex(key, from, '+', 'LIMIT', 0, count),
    );
    return members.map((member) => {
      const [id, incarnation] = member.split(' ') as [string, string];
      return { id, incarnation };
    });
  }
}

function keysFor({ open, holdSeconds }: Pick<SaleRecord, 'open' | 'holdSeconds'>): string[] {
  return [keyOf('all'), ...(open ? [keyOf('open')] : []), ...(holdSeconds ? [keyOf('holding')] : [])];
}
