-- Ends a load by storing its value, unless the load was invalidated or outlived its lease.
-- KEYS: loader, value. ARGV: ticket, text, ttlMs. Replies 'stored' or 'lost'.
local loader, value, ticket, text, ttlMs = KEYS[1], KEYS[2], ARGV[1], ARGV[2], ARGV[3]

if redis.call('GET', loader) ~= ticket then return 'lost' end
-- Checks end here: Redis will not undo what follows.
redis.call('SET', value, text, 'PX', ttlMs)
redis.call('DEL', loader)
redis.call('PUBLISH', loader, 'all')
return 'stored'
