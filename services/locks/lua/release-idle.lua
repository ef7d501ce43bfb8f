-- The short way out, for a grant of acquire-idle.lua. Waiters that came meanwhile are told to look for themselves.
-- KEYS: holder, queue (see state.lua), receipt. ARGV: ticket.
-- Replies 1 if it was held, else 0: a client decodes a number faster than a word.
local holder, queue, receipt, ticket = KEYS[1], KEYS[2], KEYS[3], ARGV[1]

if redis.call('GET', holder) ~= ticket then return redis.call('GET', receipt) == ticket and 1 or 0 end
-- The grant becomes its own receipt for the rest of its lease, in case this call is sent again.
redis.call('RENAME', holder, receipt)
if redis.call('EXISTS', queue) == 1 then redis.call('PUBLISH', holder, '0') end
return 1
