-- wrk's script. Each request has a 10-character buyer of its own, and where asked a 36-character key or a token.
-- Arguments: path, sale (ids are the sale and a number below `sales`), sales, first buyer, 'keys' or '-', token file or '-'.
local path, sale, sales, buyer, withKeys
local tokens = {}

function init(args)
  path, sale, sales, buyer, withKeys = args[1], args[2], tonumber(args[3]), tonumber(args[4]), args[5] == 'keys'
  if args[6] ~= '-' then
    for token in io.lines(args[6]) do tokens[#tokens + 1] = token end
  end
end

function request()
  buyer = buyer + 1
  local key = withKeys and string.format('Idempotency-Key: %08x-7c1e-4b7a-9d52-3f6e8a0c4d19\r\n', buyer) or ''
  local target = string.format('POST %s?id=%s%d', path, sale, buyer % sales)
  if #tokens > 0 then
    local token = tokens[buyer % #tokens + 1]
    return string.format('%s HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer %s\r\n%s\r\n', target, token, key)
  end
  return string.format('%s&buyer=b%09d HTTP/1.1\r\nHost: bench\r\n%s\r\n', target, buyer, key)
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format(
    '{"answered":%d,"refused":%d,"failed":%d,"seconds":%f,"p99Ms":%f}\n',
    summary.requests, errors.status, errors.connect + errors.read + errors.write + errors.timeout,
    summary.duration / 1e6, latency:percentile(99) / 1000))
end
