--#include orders
-- Redis cannot undo a script, so scripts change only their own tables and call this once, after every check.
-- Each kind of write is one command, however many requests the call settled. Nothing is left pending for the next sale.

local function writeAll(command, key, values)
  if #values == 0 then return end
  redis.call(command, key, unpack(values))
  for index = #values, 1, -1 do values[index] = nil end
end

local function commit()
  if #newLines == 0 then return end
  -- A full Redis refuses a script's first write or none, so a refusal leaves no half order.
  redis.call('SET', saleKey, cjson.encode(sale))
  hasWritten = true
  saveLog()
  writeAll('HSET', buyersKey, buyerWrites)
  writeAll('HSET', statesKey, stateWrites)
  writeAll('ZADD', holdsKey, holdsAdded)
  writeAll('ZREM', holdsKey, holdsRemoved)
  saveEdge()
end
