-- A script, because a Cluster client may send a plain read to a replica that lags.
-- KEYS: latch. Replies {round, count}, both nil at zero.
return redis.call('HMGET', KEYS[1], 'round', 'count')
