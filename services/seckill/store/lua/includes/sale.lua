--#include call
-- The sale's record: its settings and counters, as one JSON string.
local FORMAT = 1

local sale, variantsByName, formatError

local function openSale(nth)
  openCall(nth)
  local stored = redis.call('GET', saleKey)
  sale, variantsByName = stored and cjson.decode(stored), nil
  formatError = sale and sale.format ~= FORMAT
    and redis.error_reply('BADFORMAT this sale is stored in format ' .. sale.format .. ': upgrade Seckill to open it')
end

openSale(1)
-- One sale that cannot be read must not fail the others in its call.
if formatError and #ARGV == 1 then return formatError end

-- Why nobody may buy now, if that is so.
local function closedState()
  if sale.startsAt and now < sale.startsAt then return 'not_started' end
  if sale.endsAt and now >= sale.endsAt then return 'ended' end
  if sale.paused then return 'paused' end
end

local function withState()
  return { sale = sale, state = closedState() or (sale.stock > 0 and 'on_sale' or 'sold_out') }
end

-- The counters that a request draws on: a variant's, or those of a sale without variants. Nil if there are none such.
local function countersOf(variant)
  if not sale.variants then return variant == '' and sale or nil end
  if not variantsByName then
    variantsByName = {}
    for _, counters in ipairs(sale.variants) do variantsByName[counters.name] = counters end
  end
  return variantsByName[variant]
end
