-- Grants a ticket, or gives it a place in the queue, or renews that place. Running it twice grants once.
-- KEYS: those of state.lua, lastFence.
-- ARGV: ticket, leaseMs, placeMs (0: do not queue), spare fences wanted, the ticket of the caller's own write lock or ''.
-- Replies {'granted', fence, spare fences} or {'refused', ms until a lease or a place lapses}.
local lastFence = KEYS[6]
local ticket, leaseMs, placeMs, spare, writer = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4]), ARGV[5]
local permits, _, fair = parse(ticket)

local now = nowMs()
dropLapsed(now)

local function grant()
  if permits == 0 then
    redis.call('SET', holder, ticket, 'PX', leaseMs)
  else
    if redis.call('ZADD', shares, now + leaseMs, ticket) == 1 then redis.call('INCRBY', taken, permits) end
    expireSharesWithLastLease()
  end
  dropPlace(ticket)
  callNext()
  return { 'granted', reserveFences(lastFence, spare) }
end

local current = redis.call('GET', holder)
local resent = current == ticket or redis.call('ZSCORE', shares, ticket)
if resent or current == writer then return grant() end

local mayPassQueue = redis.call('EXISTS', queue) == 0 or (placeMs == 0 and not fair)
if mayPassQueue and #admit({ ticket }) == 1 then return grant() end
if placeMs == 0 then return { 'refused', 0 } end

redis.call('ZADD', queue, 'NX', (scoreAt(queue, -1) or 0) + 1, ticket)
redis.call('ZADD', deadlines, now + placeMs, ticket)
redis.call('PEXPIREAT', queue, now + placeMs)
redis.call('PEXPIREAT', deadlines, now + placeMs)

local called = admitFromQueue()
for _, candidate in ipairs(called) do
  if candidate == ticket then return grant() end
end
-- They may be next because something lapsed, which nobody has told them.
if #called > 0 then announce(now, called) end
return { 'refused', msUntilLapse(now) }
