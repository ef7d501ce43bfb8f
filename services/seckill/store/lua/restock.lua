-- Adds units, or withdraws unsold ones. call: deadline, quantity, variant, key ('' where there is none), maxStock.
-- Replies `unknown_sale`, `key_reused`, `unknown_variant`, `busy`, `insufficient_stock`, `too_much_stock`, or `done`
-- with the sale and its state.
--#include commit
if not sale then return reply('unknown_sale') end

local quantity, field = call.quantity, 'restock\t' .. call.key
local request = quantity .. '\t' .. call.variant
local earlier = call.key ~= '' and redis.call('HGET', statesKey, field)
if earlier then return earlier == request and replyToOperator('done', withState()) or reply('key_reused') end

local counters = countersOf(call.variant)
if not counters then return reply('unknown_variant') end
if isPast(call.deadline) then return reply('busy') end
if quantity < 0 and counters.stock + quantity < 0 then return reply('insufficient_stock') end
if counters.stock + quantity > call.maxStock then return reply('too_much_stock') end

moveUnits(counters, quantity, 0)
if quantity < 0 then voidReads() end
addEvent({ type = 'restocked', quantity = quantity, variant = call.variant })
if call.key ~= '' then stateWrites = { field, request } end

-- Checks end here: Redis will not undo what follows.
commit()
return replyToOperator('done', withState())
