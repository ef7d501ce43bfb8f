-- Included by the scripts that grant. A fence is Redis's time in microseconds, so it outgrows earlier ones even after
-- Redis has lost them. The last one is kept for a minute, in case the clock steps back.
local KEEP_MS = '60000'

-- Returns the first fence, and how many more are reserved after it: `spare`, or none.
local function reserveFences(lastFence, spare)
  local time = redis.call('TIME')
  -- Sixteen digits, which compare as text: formatting and parsing numbers is slow.
  local now = time[1] .. string.sub('00000' .. time[2], -6)
  local upTo = spare == 0 and now or string.format('%d', now + spare)
  local last = redis.call('SET', lastFence, upTo, 'PX', KEEP_MS, 'GET')
  if not last or last < now then return tonumber(now), spare end
  -- Ahead of the clock. Reserving none lets it catch up.
  redis.call('SET', lastFence, string.format('%d', last + 1), 'PXAT', math.floor(last / 1000) + KEEP_MS)
  return last + 1, 0
end
