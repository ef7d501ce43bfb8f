--#include log
--#include stock
--#include buyers
-- An order is its line in the log, plus a field in the states hash once it has changed. A hold is also a member
-- `number TAB line` of a set sorted by deadline, so that expiry needs no other read.
local stateWrites, holdsAdded, holdsRemoved = {}, {}, {}

local function parseOrder(number, line)
  local quantity, variant, buyer = string.match(line, '^(%d+)\t([^\t]*)\t(.*)$')
  return quantity and { number = number, quantity = tonumber(quantity), variant = variant, buyer = buyer }
end

local function orderLine(quantity, variant, buyer)
  return decimal[quantity] .. '\t' .. variant .. '\t' .. buyer
end

local function holdMember(order)
  return order.number .. '\t' .. orderLine(order.quantity, order.variant, order.buyer)
end

local function readOrder(number)
  local line, at = readLine(number)
  local order = line and parseOrder(number, line)
  if not order then return end
  local state = redis.call('HGET', statesKey, number)
  if state then
    for field, value in pairs(cjson.decode(state)) do order[field] = value end
  elseif sale.holdSeconds then
    order.status, order.expiresAt = 'held', at + sale.holdSeconds * 1000
  else
    order.status = 'confirmed'
  end
  order.createdAt = at
  return order
end

local function isLive(status)
  return status == 'held' or status == 'confirmed'
end

local function isOverLimit(buyer, quantity)
  return sale.limitPerBuyer and readBuyer(buyer) + quantity > sale.limitPerBuyer
end

local function setHold(member, expiresAt)
  holdsAdded[#holdsAdded + 1] = expiresAt
  holdsAdded[#holdsAdded + 1] = member
end

local function placeOrder(buyer, key, quantity, variant, segment)
  local line = orderLine(quantity, variant, buyer)
  local number = addLine(line)
  moveUnits(countersOf(variant), -quantity, quantity, segment)
  addOrderToBuyer(buyer, key, number, quantity)
  sale.lastOrder = number
  if sale.holdSeconds then
    sale.held = sale.held + quantity
    setHold(number .. '\t' .. line, now + sale.holdSeconds * 1000)
  end
end
