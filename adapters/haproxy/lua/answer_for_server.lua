-- If a server closes without a response, HAProxy closes a client's kept connection too, with no
-- answer and no line in the log. This runs just before, and answers 502 instead.

local now_ms = require("now_ms")
local responses = require("responses")

local rounding_ms = 5

-- As in frontends.cpp.
local default_timeout_ms = 2 * 3600 * 1000

return function(txn)
  local timeout_ms = txn:get_var("txn.timeout") or default_timeout_ms
  local has_timed_out = now_ms(txn) + rounding_ms >= txn:get_var("txn.sent_at") + timeout_ms
  local has_client_left = not txn.req:may_recv()
  if not has_timed_out and not has_client_left then
    txn:set_var("txn.why", "the endpoint closed the connection without a valid response")
    responses.answer_at_once(502, txn)
  end
end
