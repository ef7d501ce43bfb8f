-- Reads up to `count` of one buyer's orders, after their first `after`. call: buyer, after, count.
-- Replies `unknown_sale`, or `done` with the sale, `orders` (absent if none) and how many the buyer has `placed`.
--#include orders
if not sale then return reply('unknown_sale') end

local _, placed = readBuyer(call.buyer)
local orders = {}
for nth = call.after + 1, math.min(call.after + call.count, placed) do
  orders[#orders + 1] = readOrder(nthOrderOf(call.buyer, nth))
end
return reply('done', { sale = sale, orders = orders[1] and orders, placed = placed })
