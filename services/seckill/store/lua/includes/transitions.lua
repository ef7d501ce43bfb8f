--#include commit
-- The one way in which an order changes after it was placed.

-- Records `event`, which left the order in `status`. Units and allowance move only when the order stops or starts being
-- live, so they come back exactly once. Units that leave with `restock == false` leave the sale altogether.
local function changeOrder(order, event, status, restock)
  local was, quantity = order.status, order.quantity
  if isLive(was) ~= isLive(status) then
    local sold = isLive(status) and quantity or -quantity
    moveUnits(countersOf(order.variant), restock == false and 0 or -sold, sold)
    addUnitsToBuyer(order.buyer, sold)
  end
  if status == 'held' then
    setHold(holdMember(order), order.expiresAt)
  elseif was == 'held' then
    sale.held = sale.held - quantity
    holdsRemoved[#holdsRemoved + 1] = holdMember(order)
  end
  order.status = status
  if status == 'confirmed' or status == 'cancelled' then order.expiresAt = nil end

  local change = { status = status, expiresAt = order.expiresAt, reference = order.reference }
  stateWrites[#stateWrites + 1] = order.number
  stateWrites[#stateWrites + 1] = cjson.encode(change)
  change.type, change.was, change.restock = event, was, restock
  change.number, change.quantity, change.variant = order.number, quantity, order.variant
  addEvent(change)
end

-- Runs `change(order)` on the order that the call names, and replies with its refusal or with `done` and the order.
-- call: incarnation, number, deadline, buyer (whose order it must be, if any).
local function withOrder(change)
  if not sale then return reply('unknown_sale') end
  local order = sale.incarnation == call.incarnation and readOrder(call.number)
  if not order or (call.buyer and call.buyer ~= order.buyer) then return reply('unknown_order') end
  if isPast(call.deadline) then return reply('busy') end
  -- The deadline decides, whether or not a sweep has come by.
  if order.status == 'held' and now >= order.expiresAt then changeOrder(order, 'expired', 'expired') end
  local refusal = change(order)
  commit()
  return reply(refusal or 'done', { order = order })
end
