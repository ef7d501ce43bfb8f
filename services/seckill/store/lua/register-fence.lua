-- Reads a sale for the holder of a fence, and from then on shuts out every lower fence.
-- call: incarnation, fence (as text: JSON numbers here keep only 14 digits). Replies `stale`, or `done` with the sale.
--#include sale
if not sale or sale.incarnation ~= call.incarnation then return reply('stale') end
if not sale.fence or tonumber(call.fence) > tonumber(sale.fence) then
  sale.fence = call.fence
  redis.call('SET', saleKey, cjson.encode(sale))
end
return reply('done', { sale = sale })
