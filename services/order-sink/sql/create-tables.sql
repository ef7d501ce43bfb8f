-- An order id begins with its sale's incarnation, so a sale that is deleted and made again never reuses one.
create table orders (
  sale_id text collate "C" not null,
  incarnation text collate "C" not null,
  order_id text collate "C" not null,
  buyer text,
  quantity integer not null,
  variant text,
  status text not null,
  reference text,
  created_at timestamptz not null,
  expires_at timestamptz,
  updated_at timestamptz not null,
  primary key (sale_id, order_id)
);

-- Orders, as they last stood, that Redis has lost or set back, as after a restore from an old backup.
-- It is also the row type of the sink's own statements, which leaves the shop free to add columns to `orders`.
create table orphaned_orders (like orders);

-- How far each sale's feed has been copied.
create table sink_cursors (
  sale_id text collate "C" not null,
  incarnation text collate "C" not null,
  -- Grows with every commit, so that of two sinks that read the same page only one writes it.
  version integer not null default 0,
  -- The last event that was copied, and the cursor from which it is read again.
  last_event text,
  cursor text,
  deleted_at timestamptz,
  primary key (sale_id, incarnation)
);

-- `orders` keeps the orders of deleted sales. This leaves them out, and so equals the API's order lists.
create view current_orders as
select orders.* from orders join sink_cursors using (sale_id, incarnation) where sink_cursors.deleted_at is null;
