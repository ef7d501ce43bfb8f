-- KEYS: those of state.lua. ARGV: 'exclusive' or 'shared'. Replies how many holders, or permits, that side has.
if ARGV[1] == 'exclusive' then return redis.call('EXISTS', holder) end
dropLapsed(nowMs())
return tonumber(redis.call('GET', taken) or 0)
