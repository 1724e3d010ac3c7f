-- The router. It is the same whatever the routes are, since it reads them from HAProxy's maps. It
-- leaves its decision in variables, on which the rules in frontends.cpp and sections.cpp act:
--
--   req.status, req.location    The proxy answers by itself, and txn.why says why.
--   txn.handover                The request goes to the newest worker, through the backend of that name.
--   req.split                   The rules count the entry's requests in req.turn, and call `split`.
--   txn.section, txn.server     The request goes to that section, and perhaps to that server.
--   req.new_host, req.new_path  The rules rewrite the request.
--   txn.changes_response        The rules call `change_response`.
--   txn.origin, txn.service     For the log, which request_log.cpp reads.

local Request = require("request")
local answer = require("answer")
local answer_for_server = require("answer_for_server")
local bypasses = require("bypasses")
local cors = require("cors")
local deadlines = require("deadlines")
local filters = require("filters")
local forwarding = require("forwarding")
local matching = require("matching")
local ports = require("ports")
local records = require("records")
local responses = require("responses")
local route_stream = require("route_stream")
local usage = require("usage")

-- Returns only if the request is for one of the rule's backends.
local function answer_by_rule(rule, port, groups, request)
  request.cors = rule.cors and cors.judge(rule.cors, request)
  table.insert(request.response_changes, rule.response)
  bypasses.refuse(request.entry, groups, request)
  if request.cors and request.cors.is_preflight then
    answer(204, "the rule answers CORS preflights")
  end
  filters.check_rewrite(rule.rewrite, request.entry, request)
  if rule.redirect then
    filters.redirect(rule.redirect, port, request.entry, request)
  elseif rule.why_closed then
    forwarding.fail(rule.why_closed, request.txn)
  end
end

local function route(request)
  local txn = request.txn
  local port = ports.of(txn)
  if not port.heeds_final_dot and request.host:sub(-1) == "." then
    request.host = request.host:sub(1, -2)
  end
  ports.refuse_misdirected(port, request.host, txn)
  local groups = matching.groups_for(port, request.host)
  -- CONNECT and OPTIONS * have no path.
  local id = request.path ~= "" and matching.find(groups, request)
  request.entry = id and records.get(id)
  if not id or not request.entry.rule then
    answer(404, "no route matches the request")
  end
  txn:set_var("txn.origin", request.entry.origin)
  request.rule = records.get(request.entry.rule)
  answer_by_rule(request.rule, port, groups, request)
  txn:set_var("req.memory_percent", usage.percent_of_buffers(txn))
  if deadlines.start(request.rule, txn) then
    return
  end
  local share = forwarding.settled_share(request.rule, txn)
  if share then
    forwarding.send(request.rule, share, request)
  else
    txn:set_var("req.split", id)
  end
end

-- A stick table has counted the entry's requests, over all threads. Each entry starts at another
-- slot, or frequent edits would favour the first.
local function split(request)
  local txn = request.txn
  local turn = txn:get_var("req.turn") + tonumber(txn:get_var("req.split"):sub(1, 6), 16)
  forwarding.send(request.rule, forwarding.share_in_turn(request.rule, turn), request)
end

local function attempt(step, request, txn)
  request.txn = txn
  local is_done, ending = pcall(step, request)
  if not is_done then
    local is_answer = type(ending) == "table"
    txn:set_var("req.status", is_answer and ending.status or 500)
    txn:set_var("txn.why", is_answer and ending.why or "the router failed: " .. ending)
  end
  if request.cors then
    txn:set_var("txn.has_cors", true)
  end
  if responses.need_change(request) then
    txn:set_var("txn.changes_response", true)
  end
  txn:set_priv(request)
end

core.register_action("route", { "http-req" }, function(txn)
  attempt(route, Request.new(txn), txn)
end)

core.register_action("split", { "http-req" }, function(txn)
  attempt(split, txn:get_priv(), txn)
end)

core.register_action("route_stream", { "tcp-req" }, route_stream, 1)

core.register_action("answer_for_server", { "tcp-res" }, answer_for_server)

-- Only `http-after-response` sees HAProxy's own responses too, and it takes no action from Lua.
core.register_fetches("change_response", function(txn)
  responses.change(txn:get_priv(), responses.present(txn), txn)
  return true
end)

core.register_filter("deadline", deadlines.Filter, function(class)
  return class
end)
