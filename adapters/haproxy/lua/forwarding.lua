-- Chooses one of a rule's backends, and names the section that is to send the request there.

local answer = require("answer")
local filters = require("filters")
local persistence = require("persistence")
local records = require("records")

local forwarding = {}

-- A broken GRPCRoute must give UNAVAILABLE, which is what a gRPC client makes of 503.
function forwarding.fail(why, txn)
  answer(txn:get_var("req.is_grpc") and 503 or 500, why)
end

-- A client with a session stays with its backend, whatever the weights.
function forwarding.settled_share(rule, txn)
  if #rule.shares == 1 then
    return rule.shares[1]
  end
  for _, share in ipairs(rule.shares) do
    if share.upstream and persistence.server_for(share.upstream, records.upstream(share.upstream), txn) then
      return share
    end
  end
end

-- The weights add up to `slots`, and steps of `stride` visit each slot once in a round.
function forwarding.share_in_turn(rule, turn)
  local slot = turn * rule.stride % rule.slots
  for _, share in ipairs(rule.shares) do
    if slot < share.slots_end then
      return share
    end
  end
end

local function keep_session(id, upstream, request)
  local txn = request.txn
  request.session = persistence.session_of(upstream.cookie, txn)
  local server = persistence.server_for(id, upstream, txn)
  if server then
    txn:set_var("txn.server", server)
    txn:set_var("txn.forbids_fallback", upstream.cookie.disables_fallback or false)
  end
end

local function change_request(rule, share, request)
  local txn = request.txn
  if not txn.f:req_fhdr("x-request-id") then
    txn.http:req_add_header("x-request-id", txn:get_var("txn.id"))
  end
  filters.change_request(rule.request, txn)
  filters.rewrite(rule.rewrite, request.entry, request)
  filters.change_request(share.request, txn)
end

function forwarding.send(rule, share, request)
  local txn = request.txn
  table.insert(request.response_changes, share.response)
  if not share.upstream then
    forwarding.fail("the reference to the backend is broken; the route's status says why", txn)
  end
  local upstream = records.upstream(share.upstream)
  txn:set_var("txn.service", upstream.service)
  if not upstream.section then
    forwarding.fail(upstream.why, txn)
  end
  keep_session(share.upstream, upstream, request)
  change_request(rule, share, request)
  txn:set_var("txn.section", upstream.section)
end

return forwarding
