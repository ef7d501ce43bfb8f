--#include edge
-- The one place where counters change.

-- Units that come in are spread evenly. Units that go are taken from `segment`, or else from wherever they are.
local function moveSegments(units, segment)
  local segments = sale.segments
  if segment then
    segments[segment + 1] = segments[segment + 1] + units
    return
  end
  for step = #segments, 1, -1 do
    local index = (sale.lastEvent + step) % #segments + 1
    local share = units > 0 and math.ceil(units / step) or math.max(units, -math.max(segments[index], 0))
    if step == 1 then share = units end
    segments[index] = segments[index] + share
    units = units - share
  end
end

local function addTo(counters, stock, sold)
  counters.stock, counters.sold, counters.total = counters.stock + stock, counters.sold + sold, counters.total + stock + sold
end

-- Changes are relative, so an oversold sale shows a negative stock. The total follows, which keeps promise 1.
local function moveUnits(counters, stock, sold, segment)
  if stock > 0 then outdateEdge(counters) end
  addTo(counters, stock, sold)
  if counters ~= sale then addTo(sale, stock, sold) end
  if sale.segments then moveSegments(stock, segment) end
end

-- Call when stock falls outside a strategy's lock: whatever a holder has read no longer counts.
local function voidReads()
  sale.revision = sale.revision + 1
end
