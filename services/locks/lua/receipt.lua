-- Included by scripts that must not take effect twice when ioredis sends them again after a reconnect.
-- The last of KEYS is the receipt, and the first of ARGV is the call's id.
local RECEIPT_MS = 120000 -- longer than ioredis goes on resending by default

local function once(operation)
  local receipt, stamp = KEYS[#KEYS], ARGV[1] .. ' '
  local earlier = redis.call('GET', receipt)
  if earlier and string.sub(earlier, 1, #stamp) == stamp then return string.sub(earlier, #stamp + 1) end
  local reply = operation()
  redis.call('SET', receipt, stamp .. reply, 'PX', RECEIPT_MS)
  return reply
end
