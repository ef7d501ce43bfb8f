-- Makes one sale's rows equal to `replayed`, and keeps what that undoes. Returns how many orders it set aside.
-- $1 sale, $2 incarnation, $3 last event, $4 cursor.
with advanced as (
  update sink_cursors set version = version + 1, last_event = $3, cursor = $4 where sale_id = $1 and incarnation = $2
), set_aside as (
  insert into orphaned_orders
  select old.sale_id, old.incarnation, old.order_id, old.buyer, old.quantity, old.variant, old.status, old.reference,
    old.created_at, old.expires_at, old.updated_at
  from orders as old left join replayed using (sale_id, order_id)
  where old.sale_id = $1 and old.incarnation = $2 and (
    -- The order is gone, or its id is now another's.
    (old.buyer, old.created_at) is distinct from (replayed.buyer, replayed.created_at)
    -- No event leads this way, so its confirmation or its cancellation is gone.
    or (old.status = 'confirmed' and replayed.status in ('held', 'expired'))
    or (old.status = 'cancelled' and replayed.status <> 'cancelled')
  )
  returning order_id
), removed as (
  delete from orders
  where sale_id = $1 and incarnation = $2
    and not exists (select from replayed where (sale_id, order_id) = (orders.sale_id, orders.order_id))
), written as (
  insert into orders
    (sale_id, incarnation, order_id, buyer, quantity, variant, status, reference, created_at, expires_at, updated_at)
  select * from replayed
  on conflict (sale_id, order_id) do update
  set (buyer, quantity, variant, status, reference, created_at, expires_at, updated_at) = (
    excluded.buyer, excluded.quantity, excluded.variant, excluded.status, excluded.reference,
    excluded.created_at, excluded.expires_at, excluded.updated_at
  )
  where (orders.buyer, orders.status, orders.created_at, orders.updated_at)
    is distinct from (excluded.buyer, excluded.status, excluded.created_at, excluded.updated_at)
)
select count(*)::integer as orphaned from set_aside;
