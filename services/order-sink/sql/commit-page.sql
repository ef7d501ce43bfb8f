-- Writes one page of a sale's events together with its cursor, or nothing if another sink was first.
-- One statement, so that a sink that freezes half-way holds no lock. Returns a row if it wrote.
-- $1 sale, $2 incarnation, $3 the version that was read, $4 last event, $5 cursor, $6 new orders, $7 changed orders.
with advanced as (
  update sink_cursors set version = version + 1, last_event = $4, cursor = $5
  where sale_id = $1 and incarnation = $2 and version = $3
  returning version
), placed as (
  insert into orders
    (sale_id, incarnation, order_id, buyer, quantity, variant, status, reference, created_at, expires_at, updated_at)
  select * from json_populate_recordset(null::orphaned_orders, $6) where exists (select from advanced)
), changed as (
  update orders
  set status = change.status, reference = change.reference, expires_at = change.expires_at,
    updated_at = change.updated_at
  from json_populate_recordset(null::orphaned_orders, $7) as change
  -- Not `sale_id = $1`: the planner takes a new sale for a small one, and would scan all of it for every page.
  where (orders.sale_id, orders.order_id) = (change.sale_id, change.order_id) and exists (select from advanced)
)
select version from advanced;
