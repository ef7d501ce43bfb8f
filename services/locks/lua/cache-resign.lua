-- Lets another caller load, if this one is the loader.
-- KEYS: loader, value. ARGV: caller's id.
local loader, caller = KEYS[1], ARGV[1]

if string.match(redis.call('GET', loader) or '', '^%S+') ~= caller then return end
redis.call('DEL', loader)
redis.call('PUBLISH', loader, 'all')
