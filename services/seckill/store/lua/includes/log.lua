--#include sale
-- The log is both the event feed and the order book: a stream of numbered lines, packed several to an entry whose id is
-- the number of its last line. An order is the line `quantity TAB variant TAB buyer`; any other event is JSON.
local LINES_PER_ENTRY = 64
local newLines = {}

local function addLine(line)
  newLines[#newLines + 1] = line
  sale.lastEvent = sale.lastEvent + 1
  return sale.lastEvent
end

local function addEvent(event)
  return addLine(cjson.encode(event))
end

-- Up to `count` entries that hold the lines numbered `first` to `last`, each as {number of its first line, time, lines}.
local function readEntries(first, last, count)
  local entries = redis.call('XRANGE', logKey, first, last + LINES_PER_ENTRY - 1, 'COUNT', count)
  for index, entry in ipairs(entries) do
    local fields = entry[2]
    entries[index] = { tonumber(fields[2]), tonumber(fields[4]), fields[6] }
  end
  return entries
end

-- One line and its time, even if this very call added it.
local function readLine(number)
  if number < 1 or number > sale.lastEvent then return end
  local unsaved = newLines[number - sale.lastEvent + #newLines]
  if unsaved then return unsaved, now end
  local first, at, lines = unpack(readEntries(number, number, 1)[1] or {})
  if not first or first > number then error('line ' .. number .. ' is missing from ' .. logKey) end
  local start = 1
  for _ = first + 1, number do start = string.find(lines, '\n', start, true) + 1 end
  return string.match(lines, '^[^\n]*', start), at
end

local function saveLog()
  local saved = sale.lastEvent - #newLines
  for first = 1, #newLines, LINES_PER_ENTRY do
    local last = math.min(first + LINES_PER_ENTRY - 1, #newLines)
    local lines = table.concat(newLines, '\n', first, last)
    local id = string.format('%d-0', saved + last)
    redis.call('XADD', logKey, id, 'first', string.format('%d', saved + first), 'at', decimal[now], 'lines', lines)
  end
  newLines = {}
end
