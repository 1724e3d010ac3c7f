-- HAProxy's timeouts bound silence, and start again with each retry. So a request with a deadline is
-- handed over to a second stream, which does the retries. The first stream's timeout then bounds
-- the wait for the response's headers, and its filter the body.

local now_ms = require("now_ms")

local deadlines = {}

-- Returns whether the request is to be handed over. A tunnel has no deadline once it is open, and
-- a proxy that is draining has nobody to hand over to.
function deadlines.start(rule, txn)
  if not rule.timeout_ms then
    return false
  end
  txn:set_var("txn.timeout", rule.timeout_ms)
  if
    not rule.has_deadline
    or txn:get_var("txn.deadline")
    or txn:get_var("proc.is_draining")
    or txn.f:req_fhdr("upgrade")
  then
    return false
  end
  txn:set_var("txn.deadline", now_ms(txn) + rule.timeout_ms)
  txn:set_var("txn.successor", "deadline")
  return true
end

local Filter = { id = "deadline", flags = filter.FLT_CFG_FL_HTX }
Filter.__index = Filter

-- HAProxy never clears a filter's timer, and would spin on one that has passed.
local function disarm()
  filter.wake_time(24 * 24 * 3600 * 1000)
end

function Filter.new()
  return setmetatable({}, Filter)
end

function Filter:http_headers(_, message)
  if message:is_resp() then
    filter.register_data_filter(self, message.channel)
  end
  return filter.CONTINUE
end

-- It is called when data has come, and when its timer has passed.
function Filter.http_payload(_, txn)
  local left = txn:get_var("txn.deadline") - now_ms(txn)
  if left <= 0 then
    disarm()
    -- HAProxy 2.6 takes `filter.ERROR` here for a length. master.cpp keeps this out of the log.
    error("cut at the deadline")
  end
  filter.wake_time(left)
end

function Filter.http_end()
  disarm()
  return filter.CONTINUE
end

Filter.end_analyze = Filter.http_end

deadlines.Filter = Filter

return deadlines
