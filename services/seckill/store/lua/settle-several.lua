-- Runs settle.lua for each of several sales. KEYS: the keys of each in turn. ARGV: the call of each. Replies their replies.
local function settleOne(KEYS, ARGV)
--#include ../settle
end

local keysPerSale, replies = #KEYS / #ARGV, {}
for index = 1, #ARGV do
  replies[index] = settleOne({ unpack(KEYS, (index - 1) * keysPerSale + 1, index * keysPerSale) }, { ARGV[index] })
end
return replies
