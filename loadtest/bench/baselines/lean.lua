-- Sells one unit to a buyer who has none. KEYS: stock, buyers. ARGV: buyer. Replies 'won', 'sold_out' or 'limit_reached'.
local stock, buyers, buyer = KEYS[1], KEYS[2], ARGV[1]
if tonumber(redis.call('GET', stock)) <= 0 then return 'sold_out' end
if redis.call('SADD', buyers, buyer) == 0 then return 'limit_reached' end
redis.call('DECR', stock)
return 'won'
