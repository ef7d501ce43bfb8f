-- Reads a sale. Replies `unknown_sale`, or `done` with the sale and its state by Redis time.
--#include sale
if not sale then return reply('unknown_sale') end
return reply('done', withState())
