-- Confirms a hold. call: as `withOrder`, and reference, revive. Refuses with `order_cancelled`, `hold_expired`,
-- `no_stock_to_revive` or `no_allowance_to_revive`.
--#include transitions
return withOrder(function(order)
  if order.status == 'confirmed' then return end
  if order.status == 'cancelled' then return 'order_cancelled' end
  if order.status == 'expired' then
    if not call.revive then return 'hold_expired' end
    if countersOf(order.variant).stock < order.quantity then return 'no_stock_to_revive' end
    if order.buyer ~= '' and isOverLimit(order.buyer, order.quantity) then return 'no_allowance_to_revive' end
    voidReads()
  end
  order.reference = call.reference
  changeOrder(order, 'confirmed', 'confirmed')
end)
