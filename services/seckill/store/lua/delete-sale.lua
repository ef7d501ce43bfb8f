-- Deletes a sale. call: deadline, force. Replies `unknown_sale`, `busy`, `sale_has_orders`, or `done` with the sale.
--#include edge
if not sale then return replyToOperator('unknown_sale') end
if isPast(call.deadline) then return reply('busy') end
if sale.lastOrder > 0 and not call.force then return reply('sale_has_orders') end
outdateWholeEdge()

-- Checks end here: Redis will not undo what follows. UNLINK frees a large sale in the background.
redis.call('UNLINK', saleKey, logKey, buyersKey, statesKey, holdsKey)
saveEdge()
return replyToOperator('done', { sale = sale })
