-- Starts a round of a latch, unless one is under way.
-- KEYS: latch, receipt. ARGV: call id, count. Replies 'set' or 'counting'.
local latch, round, count = KEYS[1], ARGV[1], ARGV[2]

return once(function()
  if redis.call('EXISTS', latch) == 1 then return 'counting' end
  if count ~= '0' then redis.call('HSET', latch, 'round', round, 'count', count) end
  return 'set'
end)
