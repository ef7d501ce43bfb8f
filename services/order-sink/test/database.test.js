import t from 'tap';
import { startPostgres } from '#dist/infra/native/postgres.js';
import { openDatabase } from '#dist/services/order-sink/database.js';

const postgres = await startPostgres();
t.teardown(postgres.stop);

for (const schema of [undefined, 'shop']) {
  t.test(
    `PostgreSQL ends a stuck statement before the sink abandons it, in schema ${schema ?? 'public'}`,
    async (t) => {
      const pool = await openDatabase(postgres.url, schema);
      t.teardown(() => pool.end());
      const { rows } = await pool.query(
        "select setting::int as ms, current_schema() as schema from pg_settings where name = 'statement_timeout'",
      );
      t.equal(rows[0].schema, schema ?? 'public');
      t.ok(rows[0].ms > 0 && rows[0].ms < pool.options.query_timeout, `after ${rows[0].ms} ms`);
    },
  );
}
