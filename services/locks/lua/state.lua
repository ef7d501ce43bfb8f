-- Included by the scripts of every kind of lock: the keys of one name, and the rules for who goes next.
--   holder     the ticket of the exclusive holder, expiring with its lease; also the name of the channel
--   shares     tickets of readers or permit holders, scored by the end of their lease
--   taken      the permits in `shares`, summed
--   queue      waiting tickets, scored by arrival
--   deadlines  the same tickets, scored by when their place lapses
-- A ticket is "<fair|unfair>:<permits>:<capacity>:<id>", where 0 permits asks for the lock alone.
local holder, shares, taken, queue, deadlines = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5]

local CALLED_AT_ONCE = 16 -- bounds a script's work; each of them calls more as it enters
local CLAIM_MS = 200 -- an unfair waiter was promised no place, so a dead one is not waited for

local function nowMs()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

local function parse(ticket)
  local order, permits, capacity = string.match(ticket, '^(%a+):(%d+):(%d+):')
  return tonumber(permits), tonumber(capacity), order == 'fair'
end

local function scoreAt(key, rank)
  return tonumber(redis.call('ZRANGE', key, rank, rank, 'WITHSCORES')[2])
end

local function expireSharesWithLastLease()
  local lastMs = scoreAt(shares, -1)
  redis.call('PEXPIREAT', shares, lastMs)
  redis.call('PEXPIREAT', taken, lastMs)
end

local function dropShare(ticket)
  if redis.call('ZREM', shares, ticket) == 0 then return false end
  if redis.call('DECRBY', taken, (parse(ticket))) <= 0 then redis.call('DEL', taken) end
  return true
end

local function dropPlace(ticket)
  redis.call('ZREM', queue, ticket)
  redis.call('ZREM', deadlines, ticket)
end

local function dropLapsed(now)
  for _, ticket in ipairs(redis.call('ZRANGEBYSCORE', shares, '-inf', now)) do dropShare(ticket) end
  for _, ticket in ipairs(redis.call('ZRANGEBYSCORE', deadlines, '-inf', now)) do dropPlace(ticket) end
end

-- Those of `tickets` that could all be granted now, stopping at the first that could not.
local function admit(tickets)
  local admitted = {}
  if redis.call('EXISTS', holder) == 1 then return admitted end
  local used = tonumber(redis.call('GET', taken) or 0)
  for _, ticket in ipairs(tickets) do
    local permits, capacity = parse(ticket)
    if permits == 0 then return used == 0 and { ticket } or admitted end
    used = used + permits
    if used > capacity then break end
    admitted[#admitted + 1] = ticket
  end
  return admitted
end

local function admitFromQueue()
  return admit(redis.call('ZRANGE', queue, 0, CALLED_AT_ONCE - 1))
end

-- How long until a lease or a place lapses. No script runs at that moment, so a waiter must come and look.
local function msUntilLapse(now)
  local leaseMs = redis.call('PTTL', holder)
  local leaseEnd = leaseMs >= 0 and now + leaseMs or scoreAt(shares, 0) or math.huge
  return math.min(leaseEnd, scoreAt(deadlines, 0)) - now + 1
end

-- Publishes "<msUntilLapse> <called ticket>...". The queue must not be empty.
local function announce(now, called)
  for _, ticket in ipairs(called) do
    local _, _, fair = parse(ticket)
    if not fair then redis.call('ZADD', deadlines, 'XX', 'LT', now + CLAIM_MS, ticket) end
  end
  redis.call('PUBLISH', holder, msUntilLapse(now) .. ' ' .. table.concat(called, ' '))
end

local function callNext()
  if redis.call('EXISTS', queue) == 0 then return end
  local now = nowMs()
  dropLapsed(now)
  if redis.call('EXISTS', queue) == 1 then announce(now, admitFromQueue()) end
end
