-- Reads a cached value; on a miss, makes the caller the loader unless there is one.
-- A load's ticket is the caller's id and the time, so a stray copy of this call cannot revive an invalidated load.
-- KEYS: loader, value. ARGV: caller's id, leaseMs.
-- Replies {'hit', value}, {'load', ticket} or {'loading', the loader's ticket, ms until its lease lapses}.
local loader, value, caller, leaseMs = KEYS[1], KEYS[2], ARGV[1], ARGV[2]

local cached = redis.call('GET', value)
if cached then return { 'hit', cached } end
local ticket = redis.call('GET', loader)
if ticket and string.match(ticket, '^%S+') ~= caller then return { 'loading', ticket, redis.call('PTTL', loader) + 1 } end
-- Checks end here: Redis will not undo what follows.
ticket = ticket or caller .. ' ' .. table.concat(redis.call('TIME'), '.')
redis.call('SET', loader, ticket, 'PX', leaseMs)
return { 'load', ticket }
