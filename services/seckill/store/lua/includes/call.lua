-- How every script is called. KEYS: the keys of a sale. ARGV: a JSON object, `call`. The reply is a JSON object whose
-- `result` is a word. Only settle.lua takes several sales, one after the other.
local KEYS_PER_SALE = #KEYS / #ARGV
local saleKey, logKey, buyersKey, statesKey, holdsKey, edgeKey, call

local function openCall(nth)
  saleKey, logKey, buyersKey, statesKey, holdsKey, edgeKey = unpack(KEYS, (nth - 1) * KEYS_PER_SALE + 1, nth * KEYS_PER_SALE)
  call = cjson.decode(ARGV[nth])
end

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- Formatting a number is the dearest step of an order, and quantities repeat. Lua's own way, by `..`, is dearer still.
local decimal = setmetatable({}, { __index = function(known, number)
  known[number] = string.format('%d', number)
  return known[number]
end })

local hasWritten = false

-- WAIT counts only this connection's writes, so an answer that rests on earlier ones makes an empty one of its own.
-- It comes last, as a full Redis lets every write pass that follows it.
local function writeForWait()
  if hasWritten or not call.replicated then return end
  for first = 1, #KEYS, KEYS_PER_SALE do
    if redis.call('EXISTS', KEYS[first]) == 1 then
      -- This changes nothing, but a full Redis takes it, and so the next.
      redis.call('PERSIST', KEYS[first])
      return redis.call('APPEND', KEYS[first], '')
    end
  end
end

local function encodeReply(result, fields)
  fields = fields or {}
  fields.result = result
  return cjson.encode(fields)
end

local function reply(result, fields)
  writeForWait()
  return encodeReply(result, fields)
end

-- A call that sat in a frozen replica must not act after its caller was told that it had not.
local function isPast(deadline)
  return now > deadline
end
