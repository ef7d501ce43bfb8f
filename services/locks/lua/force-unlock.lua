-- Removes the exclusive holder, or every share, and calls the next waiters.
-- KEYS: those of state.lua, receipt. ARGV: call id, 'exclusive' or 'shared'. Replies 'released' or 'free'.
local side = ARGV[2]

return once(function()
  dropLapsed(nowMs())
  local removed = side == 'exclusive' and redis.call('DEL', holder) or redis.call('DEL', shares, taken)
  callNext()
  return removed > 0 and 'released' or 'free'
end)
