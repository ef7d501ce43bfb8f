-- Lowers a latch, and at zero removes it and wakes every waiter.
-- KEYS: latch, receipt. ARGV: call id, amount. Replies the count that is left.
local latch, amount = KEYS[1], ARGV[2]

return once(function()
  local left = (redis.call('HGET', latch, 'count') or 0) - amount
  if left > 0 then
    local count = string.format('%d', left)
    redis.call('HSET', latch, 'count', count)
    return count
  end
  if redis.call('DEL', latch) == 1 then redis.call('PUBLISH', latch, 'all') end
  return '0'
end)
