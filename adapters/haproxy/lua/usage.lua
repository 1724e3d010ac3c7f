-- How near the worker is to its limits. An idle stream holds no buffer and a stalled one holds four,
-- so a count of requests would say little of its memory.

local usage = {}

local requests_per_reading = 16
local longest_reading_us = 100000

local info, requests, read_at = nil, 0, 0

local function reading()
  local clock = core.now()
  local now = clock.sec * 1000000 + clock.usec
  requests = requests + 1
  if requests >= requests_per_reading or now - read_at > longest_reading_us then
    info, requests, read_at = core.get_info(), 0, now
  end
  return info
end

function usage.percent_of_buffers(txn)
  return reading().PoolUsed_bytes * 100 // txn:get_var("proc.buffer_bytes")
end

-- The margin is for the connections that come between two readings.
function usage.has_spare_connections()
  local latest = reading()
  return latest.CurrConns < latest.Maxconn * 9 // 10
end

return usage
