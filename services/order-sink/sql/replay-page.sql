-- Adds a page of a feed that is being read again from its start. $1 its new and changed orders.
insert into replayed select * from json_populate_recordset(null::orphaned_orders, $1)
on conflict (sale_id, order_id) do update
set status = excluded.status, reference = excluded.reference, expires_at = excluded.expires_at,
  updated_at = excluded.updated_at;
