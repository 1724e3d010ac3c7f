-- HAProxy's timeouts bound silence, and start again with each retry. So a request with a deadline is
-- handed over to a second stream, which does the retries. The first stream's timeout then bounds
-- the wait for the response's headers, and its filter both bodies.

local now_ms = require("now_ms")
local usage = require("usage")

local deadlines = {}

-- A WebSocket has no deadline once it is open, and a proxy that is draining or full has nobody to
-- hand over to. The timeout then bounds only silence.
local function can_hand_over(txn)
  return not txn:get_var("proc.is_draining")
    and (txn.f:req_fhdr("upgrade") or ""):lower() ~= "websocket"
    and usage.has_spare_connections()
end

-- Returns whether the request is to be handed over. The second stream has its deadline already.
function deadlines.start(rule, txn)
  if not rule.timeout_ms then
    return false
  end
  txn:set_var("txn.timeout", rule.timeout_ms)
  if not rule.has_deadline or txn:get_var("txn.deadline") or not can_hand_over(txn) then
    return false
  end
  txn:set_var("txn.deadline", now_ms(txn) + rule.timeout_ms)
  txn:set_var("txn.handover", "deadline")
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

local function time_left(txn)
  return txn:get_var("txn.deadline") - now_ms(txn)
end

-- The timeout starts only once the request is sent, so a response can still come too late.
function Filter:http_headers(txn, message)
  if message:is_resp() and time_left(txn) <= 0 then
    txn:unset_var("txn.is_relayed")
    txn:done({ status = 504 })
  elseif not message:is_resp() or txn.f:status() ~= 101 then
    filter.register_data_filter(self, message.channel)
  end
  return filter.CONTINUE
end

-- It is called when data has come, and when its timer has passed.
function Filter.http_payload(_, txn)
  local left = time_left(txn)
  if left <= 0 then
    disarm()
    txn:set_var("txn.is_late", true)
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
