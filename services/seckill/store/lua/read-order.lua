-- Reads one order. call: incarnation, number. Replies `unknown_sale`, `unknown_order`, or `done` with the order.
--#include orders
if not sale then return reply('unknown_sale') end
local order = sale.incarnation == call.incarnation and readOrder(call.number)
if not order then return reply('unknown_order') end
return reply('done', { order = order })
