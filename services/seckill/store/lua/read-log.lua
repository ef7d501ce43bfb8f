-- Reads up to `count` lines after line `after`. call: after, count, withStates.
-- Replies `unknown_sale`, or `done` with the sale, the packed `entries`, and `states`: those of changed orders, by line.
--#include log
if not sale then return reply('unknown_sale') end

local first, last = call.after + 1, math.min(call.after + call.count, sale.lastEvent)
local page = { sale = sale }
if first > last then return reply('done', page) end

local entries = readEntries(first, last, call.count)
page.entries = entries[1] and entries
if call.withStates and redis.call('EXISTS', statesKey) == 1 then
  local numbers = {}
  for number = first, last do numbers[#numbers + 1] = number end
  page.states = redis.call('HMGET', statesKey, unpack(numbers))
end
return reply('done', page)
