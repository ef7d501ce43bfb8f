--#include call
-- One hash answers "what has this buyer bought?" and "has this key bought?". Most buyers order once, and cost one field:
--   buyer             live units TAB count of orders TAB first order TAB its key
--   buyer TAB k key   the order of a later key; the buyer is empty for a request that names none
--   buyer TAB n nth   the buyer's nth order, from the second on
local buyerFields, buyerWrites = {}, {}

local function keyField(buyer, key)
  return buyer .. '\tk' .. key
end

-- Call first, once for each sale: it forgets what was known.
local function prefetchBuyerFields(fields)
  local values = redis.call('HMGET', buyersKey, unpack(fields))
  buyerFields = {}
  for index = 1, #fields do buyerFields[fields[index]] = values[index] end
end

local function getBuyerField(field)
  if buyerFields[field] == nil then buyerFields[field] = redis.call('HGET', buyersKey, field) end
  return buyerFields[field]
end

local function setBuyerField(field, value)
  buyerFields[field] = value
  buyerWrites[#buyerWrites + 1] = field
  buyerWrites[#buyerWrites + 1] = value
end

local function readBuyer(buyer)
  local record = buyer ~= '' and getBuyerField(buyer)
  if not record then return 0, 0 end
  local units, count, firstOrder, firstKey = string.match(record, '^(%d+)\t(%d+)\t(%d+)\t(.*)$')
  return tonumber(units), tonumber(count), tonumber(firstOrder), firstKey
end

local function writeBuyer(buyer, units, count, firstOrder, firstKey)
  setBuyerField(buyer, decimal[units] .. '\t' .. decimal[count] .. string.format('\t%d\t', firstOrder) .. firstKey)
end

local function orderOfKey(buyer, key)
  if key == '' then return end
  local _, count, firstOrder, firstKey = readBuyer(buyer)
  if key == firstKey then return firstOrder end
  if count > 1 or buyer == '' then return tonumber(getBuyerField(keyField(buyer, key))) end
end

local function nthOrderOf(buyer, nth)
  if nth == 1 then return (select(3, readBuyer(buyer))) end
  return tonumber(getBuyerField(buyer .. '\tn' .. nth))
end

local function addOrderToBuyer(buyer, key, number, quantity)
  if buyer ~= '' then
    local units, count, firstOrder, firstKey = readBuyer(buyer)
    writeBuyer(buyer, units + quantity, count + 1, firstOrder or number, firstKey or key)
    if count == 0 then return end
    setBuyerField(buyer .. '\tn' .. (count + 1), number)
  end
  if key ~= '' then setBuyerField(keyField(buyer, key), number) end
end

local function addUnitsToBuyer(buyer, change)
  if buyer == '' then return end
  local units, count, firstOrder, firstKey = readBuyer(buyer)
  writeBuyer(buyer, units + change, count, firstOrder, firstKey)
end
