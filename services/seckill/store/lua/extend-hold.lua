-- Makes a hold last until `seconds` from now: never shorter than it was, and never past `maxSeconds` after the order.
-- call: as `withOrder`, and seconds, maxSeconds. Refuses with `order_cancelled`, `hold_expired` or `status_changed`.
--#include transitions
return withOrder(function(order)
  if order.status == 'cancelled' then return 'order_cancelled' end
  if order.status == 'expired' then return 'hold_expired' end
  if order.status ~= 'held' then return 'status_changed' end
  local expiresAt = math.min(now + call.seconds * 1000, order.createdAt + call.maxSeconds * 1000)
  if expiresAt <= order.expiresAt then return end
  order.expiresAt = expiresAt
  changeOrder(order, 'extended', 'held')
end)
