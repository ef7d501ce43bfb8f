-- The short way in: grants an exclusive ticket if nobody holds or waits. Otherwise acquire.lua must decide.
-- KEYS: holder, shares, queue (see state.lua), lastFence. ARGV: ticket, leaseMs. Replies the fence, or nil.
local holder, shares, queue, lastFence, ticket, leaseMs = KEYS[1], KEYS[2], KEYS[3], KEYS[4], ARGV[1], ARGV[2]

-- A ticket that holds already is this call, sent again.
if redis.call('EXISTS', holder, shares, queue) > 0 and redis.call('GET', holder) ~= ticket then return nil end
-- Checks end here: Redis will not undo what follows.
redis.call('SET', holder, ticket, 'PX', leaseMs)
return (reserveFences(lastFence, 0))
