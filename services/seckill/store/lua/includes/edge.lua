--#include sale
-- nginx keeps a `sold_out` for at most a second. While the edge key lives, such a copy may be wrong.
local EDGE_MS = 1050
local edgeIsStale = false

-- Call before a change that may end a sell-out.
local function outdateEdge(counters)
  if sale.edgeCached and counters.stock <= 0 then edgeIsStale = true end
end

local function outdateWholeEdge()
  for _, counters in ipairs(sale.variants or { sale }) do outdateEdge(counters) end
end

local function saveEdge()
  if edgeIsStale then redis.call('SET', edgeKey, '', 'PX', EDGE_MS) end
  edgeIsStale = false
end

-- Tells an operator's call how long to wait until its change is in force at the edge too.
local function replyToOperator(result, fields)
  fields = fields or {}
  fields.edgeMs = math.max(0, redis.call('PTTL', edgeKey))
  return reply(result, fields)
end
