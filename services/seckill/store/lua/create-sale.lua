-- Creates a sale unless it exists. call: deadline, sale (its settings, with empty counters), stocks (one for each
-- variant, or one in all). Replies `busy`, `sale_exists`, or `created` or `unchanged` with the sale and its state.
--#include commit
if sale then
  return replyToOperator(sale.fingerprint == call.sale.fingerprint and 'unchanged' or 'sale_exists', withState())
end
if isPast(call.deadline) then return reply('busy') end

sale = call.sale
sale.format, sale.createdAt = FORMAT, now
for index, counters in ipairs(sale.variants or { sale }) do moveUnits(counters, call.stocks[index], 0) end
-- Nobody has been told that this sale is sold out. If one before it was, its deletion left the edge key.
edgeIsStale = false
addEvent({ type = 'created', quantity = sale.total, variants = sale.variants })

-- Checks end here: Redis will not undo what follows.
commit()
return replyToOperator('created', withState())
