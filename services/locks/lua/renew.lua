-- Makes a lease last at least leaseMs more. It always writes, so that a WAIT behind it covers the grant.
-- KEYS: those of state.lua. ARGV: ticket, leaseMs. Replies 'renewed' or 'lost'.
local ticket, leaseMs = ARGV[1], tonumber(ARGV[2])

if redis.call('GET', holder) == ticket then
  redis.call('PEXPIRE', holder, math.max(leaseMs, redis.call('PTTL', holder)))
  return 'renewed'
end

local now, leaseEnd = nowMs(), tonumber(redis.call('ZSCORE', shares, ticket))
if not leaseEnd or leaseEnd <= now then return 'lost' end
redis.call('ZADD', shares, 'GT', now + leaseMs, ticket)
expireSharesWithLastLease()
return 'renewed'
