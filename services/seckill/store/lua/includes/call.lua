-- How every script is called. KEYS: the keys of one sale. ARGV: one JSON object, `call`.
-- The reply is a JSON object whose `result` is a word.
local saleKey, logKey, buyersKey, statesKey, holdsKey, edgeKey = unpack(KEYS)
local call = cjson.decode(ARGV[1])

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- Formatting a number is the dearest step of an order, and quantities repeat.
local decimal = setmetatable({}, { __index = function(known, number)
  known[number] = string.format('%d', number)
  return known[number]
end })

local hasWritten = false

local function reply(result, fields)
  -- WAIT counts only this connection's writes, so an answer that rests on earlier ones makes an empty one of its own.
  if call.replicated and not hasWritten and redis.call('EXISTS', saleKey) == 1 then
    -- This changes nothing, but a full Redis lets it pass, and with it the script's next write.
    redis.call('PERSIST', saleKey)
    redis.call('APPEND', saleKey, '')
  end
  fields = fields or {}
  fields.result = result
  return cjson.encode(fields)
end

-- A call that sat in a frozen replica must not act after its caller was told that it had not.
local function isPast(deadline)
  return now > deadline
end
