-- Reads a cached value; on a miss, makes the caller the loader unless there is one.
-- KEYS: loader, value. ARGV: ticket, leaseMs.
-- Replies {'hit', value}, {'load'} or {'loading', the loader's ticket, ms until its lease lapses}.
local loader, value, ticket, leaseMs = KEYS[1], KEYS[2], ARGV[1], ARGV[2]

local cached = redis.call('GET', value)
if cached then return { 'hit', cached } end
local current = redis.call('GET', loader)
if current and current ~= ticket then return { 'loading', current, redis.call('PTTL', loader) + 1 } end
redis.call('SET', loader, ticket, 'PX', leaseMs)
return { 'load' }
