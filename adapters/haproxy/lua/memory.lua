-- How much of its allowance for buffers the worker uses. An idle stream holds no buffer and a stalled
-- one holds four, so a count of requests would either waste the memory or overrun it.

local memory = {}

local requests_per_reading = 16
local longest_reading_us = 100000

local used_bytes, requests, read_at = 0, 0, 0

function memory.percent_used(txn)
  local clock = core.now()
  local now = clock.sec * 1000000 + clock.usec
  requests = requests + 1
  if requests >= requests_per_reading or now - read_at > longest_reading_us then
    used_bytes, requests, read_at = core.get_info().PoolUsed_bytes, 0, now
  end
  return used_bytes * 100 // txn:get_var("proc.buffer_bytes")
end

return memory
