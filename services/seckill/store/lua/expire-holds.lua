-- Expires up to `count` holds that are due. call: incarnation, count.
-- Replies `stale`, or `done` with `idleMs`: how long no hold of this sale, even one yet to be placed, can fall due.
--#include transitions
if not sale or sale.incarnation ~= call.incarnation then return reply('stale') end

local due = redis.call('ZRANGEBYSCORE', holdsKey, '-inf', now, 'WITHSCORES', 'LIMIT', 0, call.count)
local orders, buyers = {}, {}
for index = 1, #due / 2 do
  local number, line = string.match(due[index * 2 - 1], '^(%d+)\t(.*)$')
  local order = parseOrder(tonumber(number), line)
  order.status, order.expiresAt = 'held', tonumber(due[index * 2])
  orders[index], buyers[index] = order, order.buyer
end
if #buyers > 0 then prefetchBuyerFields(buyers) end
for _, order in ipairs(orders) do changeOrder(order, 'expired', 'expired') end

-- Checks end here: Redis will not undo what follows.
commit()
local nextDue = tonumber(redis.call('ZRANGE', holdsKey, 0, 0, 'WITHSCORES')[2]) or math.huge
return reply('done', { idleMs = math.max(0, math.min(nextDue - now, sale.holdSeconds * 1000)) })
