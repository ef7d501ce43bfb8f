-- The sale's rules: settles a list of requests in order, each seeing those before it.
-- call: incarnation, revision; the lists buyers, keys, quantities, variants, deadlines ('' where there is none);
--   and a strategy's guards: seen (the stock as it read it), version, fence, segment.
-- Takes a call for each of one or more sales, and gives a list with a reply to each:
-- `stale` (the replica must read the sale again), `conflict` (version or fence), or `settled` with the counters
-- as they stood before and `outcomes`: for each request `ordered`, a refusal, {replay = order} or {limitedBy = number}.
--#include commit
local MAX_ORDERS_SEARCHED = 16
local closed, seen

-- A buyer who lost the reply learns from `limit_reached` which order is theirs.
local function latestLiveOrder(buyer)
  local units, count, firstOrder = readBuyer(buyer)
  if units == 0 then return end
  if count == 1 then return firstOrder end
  for nth = count, math.max(1, count - MAX_ORDERS_SEARCHED + 1), -1 do
    local number = nthOrderOf(buyer, nth)
    local state = redis.call('HGET', statesKey, number)
    if not state or isLive(cjson.decode(state).status) then return number end
  end
end

local function settle(buyer, key, quantity, variant, deadline)
  local earlier = orderOfKey(buyer, key)
  if earlier then
    local order = readOrder(earlier)
    return (order.quantity ~= quantity or order.variant ~= variant) and 'key_reused' or { replay = order }
  end

  local counters = countersOf(variant)
  if not counters then return 'unknown_variant' end
  if buyer == '' and (sale.limitPerBuyer or not sale.open) then return 'buyer_required' end
  if isPast(deadline) then return 'busy' end
  if closed then return closed end

  local stock = seen or counters.stock
  if stock <= 0 then return 'sold_out' end
  if stock < quantity then return 'insufficient_stock' end
  if isOverLimit(buyer, quantity) then
    local number = latestLiveOrder(buyer)
    return number and { limitedBy = number } or 'limit_reached'
  end

  placeOrder(buyer, key, quantity, variant, call.segment)
  seen = seen and seen - quantity
  return 'ordered'
end

local function settleCall()
  if not sale or sale.incarnation ~= call.incarnation then return encodeReply('stale') end
  if call.seen and sale.revision ~= call.revision then return encodeReply('stale') end
  if call.version and call.version ~= sale.lastEvent then return encodeReply('conflict') end
  if call.fence and sale.fence and tonumber(call.fence) < tonumber(sale.fence) then return encodeReply('conflict') end

  local buyers, keys, quantities, variants, deadlines = call.buyers, call.keys, call.quantities, call.variants, call.deadlines
  closed, seen = closedState(), call.seen
  local fields, outcomes = {}, {}
  local before = { outcomes = outcomes, now = now, stock = sale.stock, sold = sale.sold, lastEvent = sale.lastEvent }

  for index = 1, #buyers do
    fields[index] = buyers[index] ~= '' and buyers[index] or keyField('', keys[index])
  end
  prefetchBuyerFields(fields)
  for index = 1, #buyers do
    outcomes[index] = settle(buyers[index], keys[index], quantities[index], variants[index], deadlines[index])
  end

  -- Checks end here: Redis will not undo what follows.
  commit()
  return encodeReply('settled', before)
end

local replies = {}
for nth = 1, #ARGV do
  if nth > 1 then openSale(nth) end
  replies[nth] = formatError or settleCall()
end
writeForWait()
return replies
