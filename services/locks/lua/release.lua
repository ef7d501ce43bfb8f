-- Gives up whatever a ticket has, a grant or a place, and calls the next waiters.
-- KEYS: those of state.lua, receipt. ARGV: ticket. Replies 'released', or 'lost' if it held nothing.
local ticket = ARGV[1]

return once(function()
  local held = redis.call('GET', holder) == ticket
  if held then
    redis.call('DEL', holder)
  else
    dropPlace(ticket)
    dropLapsed(nowMs())
    held = dropShare(ticket)
  end
  callNext()
  return held and 'released' or 'lost'
end)
