-- Changes a response's headers as its request's rule asks.

local cors = require("cors")
local filters = require("filters")
local policies = require("policies")

local responses = {}

function responses.need_change(request)
  return request.cors or request.session or request.policies or request.response_changes[1]
end

-- `headers` has the methods `add_header` and `del_header`, as a reply does.
function responses.change(request, headers, txn)
  if request.session then
    request.session:renew(headers, txn)
  end
  if request.cors then
    cors.add_headers(request.cors, headers, txn)
  end
  for _, changes in ipairs(request.response_changes) do
    filters.change_response(changes, headers)
  end
  if request.policies then
    policies.change_response(request, headers)
  end
end

-- Ends the stream from within an action. The frontend's rules run within `done`, where they cannot
-- call Lua again.
function responses.send(parts, txn)
  local reply = txn:reply(parts)
  local request = txn:get_priv()
  -- One that took a shortcut may have left nothing there.
  if request then
    responses.change(request, reply, txn)
  end
  txn:unset_var("txn.changes_response")
  txn:unset_var("txn.has_cors")
  txn:unset_var("txn.needs_verdict")
  txn:done(reply)
end

function responses.answer_at_once(status, txn)
  responses.send({ status = status, headers = { ["cache-control"] = { "no-cache" } } }, txn)
end

local Present = {}
Present.__index = Present

function Present:add_header(name, value)
  self.http:res_add_header(name, value)
end

function Present:del_header(name)
  self.http:res_del_header(name)
end

-- The headers of the response that is about to be sent.
function responses.present(txn)
  return setmetatable({ http = txn.http }, Present)
end

return responses
