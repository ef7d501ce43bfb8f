-- Ends a load, and stores its value if it has one. A loader that was invalidated or outlived stores nothing.
-- KEYS: loader, value. ARGV: ticket, [text, ttlMs]. Replies 'released' or 'lost'.
local loader, value, ticket, text, ttlMs = KEYS[1], KEYS[2], ARGV[1], ARGV[2], ARGV[3]

if redis.call('GET', loader) ~= ticket then return 'lost' end
-- Checks end here: Redis will not undo what follows.
if text then redis.call('SET', value, text, 'PX', ttlMs) end
redis.call('DEL', loader)
redis.call('PUBLISH', loader, 'all')
return 'released'
