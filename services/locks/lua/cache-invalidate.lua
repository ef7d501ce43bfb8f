-- Removes a cached value, and deposes a loader that may have read its source already.
-- KEYS: loader, value.
local loader, value = KEYS[1], KEYS[2]

redis.call('DEL', value)
if redis.call('DEL', loader) == 1 then redis.call('PUBLISH', loader, 'all') end
