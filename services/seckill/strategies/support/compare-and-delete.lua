-- Releases a lock only for its owner. KEYS: lock. ARGV: owner. Replies the owner whose lock it removed, or nil.
local lock, owner = KEYS[1], ARGV[1]
local holder = redis.call('GET', lock)
if holder ~= owner then return nil end
redis.call('DEL', lock)
return holder
