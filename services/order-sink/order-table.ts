import type pg from 'pg';
import { inTransaction, sql } from './database.js';
import { type FeedPage, feedStart, type Place, type SaleKey } from './feed.js';
import { rowsOf } from './rows.js';

export interface Cursor extends SaleKey, Place {
  version: number;
  deleted: boolean;
}

const commitPage = sql('commit-page');
const replayPage = sql('replay-page');
const adoptReplay = sql('adopt-replay');

/** The orders in PostgreSQL, and how far each sale's feed has been copied into them. */
export class OrderTable {
  constructor(private readonly pool: pg.Pool) {}

  /** The cursors of these sales, and of any other that is not known to be deleted. */
  async cursors(sales: SaleKey[]): Promise<Cursor[]> {
    const { rows } = await this.pool.query<Cursor>(
      `select sale_id as id, incarnation, version, last_event as "lastEvent", cursor, deleted_at is not null as deleted
       from sink_cursors where deleted_at is null or incarnation = any($1)`,
      [sales.map((sale) => sale.incarnation)],
    );
    return rows;
  }

  async add(sales: SaleKey[]): Promise<void> {
    await this.pool.query(
      `insert into sink_cursors (sale_id, incarnation) select * from unnest($1::text[], $2::text[]) on conflict do nothing`,
      [sales.map((sale) => sale.id), sales.map((sale) => sale.incarnation)],
    );
  }

  async markDeleted({ id, incarnation }: SaleKey, isDeleted: boolean): Promise<void> {
    await this.pool.query(
      `update sink_cursors set deleted_at = case when $3 then coalesce(deleted_at, now()) end
       where sale_id = $1 and incarnation = $2`,
      [id, incarnation, isDeleted],
    );
  }

  /** False if another sink has moved the cursor since it was read: then nothing is written. */
  async commit(cursor: Cursor, { events, place }: FeedPage): Promise<boolean> {
    const { placed, changed } = rowsOf(cursor, events);
    const { id, incarnation, version } = cursor;
    const values = [
      id,
      incarnation,
      version,
      place.lastEvent,
      place.cursor,
      JSON.stringify(placed),
      JSON.stringify(changed),
    ];
    return (await this.pool.query(commitPage, values)).rowCount === 1;
  }

  /** Makes a sale's rows those of its whole feed, in one transaction. Gives the number of orders set aside. */
  rebuild(cursor: Cursor, read: (place: Place) => Promise<FeedPage>): Promise<number> {
    const { id, incarnation, version } = cursor;
    return inTransaction(this.pool, async (client) => {
      const claim = 'select from sink_cursors where (sale_id, incarnation, version) = ($1, $2, $3) for update';
      if ((await client.query(claim, [id, incarnation, version])).rowCount === 0) return 0;
      await client.query(
        `create temporary table replayed (like orphaned_orders, primary key (sale_id, order_id)) on commit drop`,
      );
      let page: FeedPage = { events: [], place: feedStart, behind: Infinity };
      while (page.behind > 0) {
        page = await read(page.place);
        const { placed, changed } = rowsOf(cursor, page.events);
        // The insert of a changed order never happens, but must pass the table's constraints to reach the update.
        const rows = [...placed, ...changed.map((row) => ({ ...row, created_at: 'epoch' }))];
        await client.query(replayPage, [JSON.stringify(rows)]);
      }
      await client.query('analyze replayed');
      const values = [id, incarnation, page.place.lastEvent, page.place.cursor];
      return (await client.query<{ orphaned: number }>(adoptReplay, values)).rows[0]!.orphaned;
    });
  }
}
