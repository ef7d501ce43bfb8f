-- Cancels an order. call: as `withOrder`, and restock, ifStatus. Refuses with `status_changed` or `hold_expired`.
--#include transitions
return withOrder(function(order)
  if order.status == 'cancelled' then return end
  if order.status == 'expired' then return 'hold_expired' end
  if call.ifStatus and call.ifStatus ~= order.status then return 'status_changed' end
  changeOrder(order, 'cancelled', 'cancelled', call.restock)
end)
