-- Changes a sale's window, limit or pause. call: deadline, changes (null lifts a setting).
-- Replies `unknown_sale`, `busy`, `empty_window`, or `done` with the sale and its state.
--#include commit
if not sale then return reply('unknown_sale') end
if isPast(call.deadline) then return reply('busy') end

local changed = {}
for field, value in pairs(call.changes) do
  local stored = value
  if value == cjson.null then stored = nil end
  if sale[field] ~= stored then sale[field], changed[field] = stored, value end
end
if sale.startsAt and sale.endsAt and sale.startsAt >= sale.endsAt then return reply('empty_window') end
if next(changed) then
  outdateWholeEdge()
  addEvent({ type = 'changed', changes = changed })
end

-- Checks end here: Redis will not undo what follows.
commit()
return replyToOperator('done', withState())
