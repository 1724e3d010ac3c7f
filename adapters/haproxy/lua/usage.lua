-- How near the worker is to its limits. An idle stream holds no buffer and a stalled one holds four,
-- so a count of requests would say little of its memory.

local now_ms = require("now_ms")

local usage = {}

local requests_per_reading = 16
local longest_reading_us = 100000

-- sections.cpp refuses no request below this.
local least_short_percent = 60
local shortcuts_per_reading = 64
local bytes_per_stalled_stream = 4 * tonumber(os.getenv("BUFFER_BYTES"))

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

-- A request that takes a shortcut is never refused for memory. So shortcuts are open only if it would
-- not be short even were all to stall that can come before the next reading.
function usage.open_shortcuts(txn)
  local most_bytes = core.get_info().PoolUsed_bytes + shortcuts_per_reading * bytes_per_stalled_stream
  txn:set_var("proc.has_spare_memory", most_bytes * 100 < least_short_percent * txn:get_var("proc.buffer_bytes"))
  txn:set_var("proc.requests_to_reading", shortcuts_per_reading)
  txn:set_var("proc.next_reading", now_ms(txn) + longest_reading_us // 1000)
end

-- The margin is for the connections that come between two readings.
function usage.has_spare_connections()
  local latest = reading()
  return latest.CurrConns < latest.Maxconn * 9 // 10
end

return usage
