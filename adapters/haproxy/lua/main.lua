-- The router. It is the same whatever the routes are, since it reads them from HAProxy's maps. It
-- leaves its decision in variables, on which the rules in frontends.cpp and sections.cpp act:
--
--   req.status, req.location    The proxy answers by itself, and txn.why says why.
--   txn.handover                The request goes to the newest worker, through the backend of that name.
--   req.split                   The rules count the entry's requests in req.turn, and call `split`.
--   txn.section, txn.server     The request goes to that section, and perhaps to that server.
--   txn.is_last_try             It is sent only once, and so on a new connection.
--   req.new_host, req.new_path  The rules rewrite the request.
--   txn.changes_response        The rules call `change_response`.
--   txn.needs_verdict           The rules call `judge_attempt`.
--   txn.origin, txn.service     For the log, which request_log.cpp reads.

local Request = require("request")
local answer = require("answer")
local answer_for_server = require("answer_for_server")
local bypasses = require("bypasses")
local cors = require("cors")
local deadlines = require("deadlines")
local filters = require("filters")
local forwarding = require("forwarding")
local handover = require("handover")
local matching = require("matching")
local mirrors = require("mirrors")
local ports = require("ports")
local records = require("records")
local responses = require("responses")
local retries = require("retries")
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

local function find_rule(request)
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
  request.entry_id, request.is_secure = id, port.scheme == "https"
  return request.rule
end

-- `turn` chooses among the backends. Without one, the entry's requests are counted first.
local function forward(rule, request, turn)
  local txn = request.txn
  deadlines.bound_silence(rule, txn)
  local share = forwarding.settled_share(rule, txn) or turn and forwarding.share_in_turn(rule, turn)
  if share then
    forwarding.send(rule, share, request)
  else
    txn:set_var("req.split", request.entry_id)
  end
end

-- Where no handover is possible, a timeout bounds only silence, and a body is not mirrored.
local function route(request)
  local txn, rule = request.txn, find_rule(request)
  local copies_body = rule.mirrors and mirrors.start(rule.mirrors, txn)
  local is_retried = retries.are_possible(rule, request)
  local timeouts = is_retried and rule.retry or rule
  if is_retried and not timeouts.has_deadline then
    retries.start(txn)
  elseif (timeouts.has_deadline or copies_body) and handover.is_possible(txn) then
    deadlines.start(timeouts, txn)
    handover.to(copies_body and "mirrored" or "deadline", "whole", txn)
  else
    forward(rule, request)
  end
end

-- A request from a worker that has been replaced has no part, and starts afresh.
local function route_handed_over(request)
  local txn = request.txn
  local part, is_attempt = txn:get_var("txn.part"), txn:get_var("txn.attempt")
  if not part then
    return route(request)
  elseif is_attempt then
    txn:set_var("txn.needs_verdict", true)
  end
  local rule = find_rule(request)
  if part:find("^copy") then
    forwarding.send_copy(rule, mirrors.for_part(rule, part), request)
  elseif not is_attempt and retries.are_possible(rule, request) then
    retries.start(txn)
  elseif not (is_attempt and rule.retry) then
    forward(rule, request)
  elseif retries.must_pause(rule.retry, txn) then
    request.is_paused = true
  else
    forward(rule, request, retries.begin_attempt(rule, request))
  end
end

-- A stick table has counted the entry's requests, over all threads. Each entry starts at another
-- slot, or frequent edits would favour the first.
local function split(request)
  local txn = request.txn
  local turn = txn:get_var("req.turn") + tonumber(txn:get_var("req.split"):sub(1, 6), 16)
  forwarding.send(request.rule, forwarding.share_in_turn(request.rule, turn), request)
end

local function run(step, request, txn)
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
  run(route, Request.new(txn), txn)
end)

core.register_action("route_handed_over", { "http-req" }, function(txn)
  local request = Request.new(txn)
  run(route_handed_over, request, txn)
  return request.is_paused and retries.pause(txn) or act.CONTINUE
end)

core.register_action("split", { "http-req" }, function(txn)
  run(split, txn:get_priv(), txn)
end)

core.register_action("route_stream", { "tcp-req" }, route_stream, 1)

core.register_action("answer_for_server", { "tcp-res" }, answer_for_server)

core.register_action("read_verdict", { "http-res" }, retries.read_verdict)

core.register_fetches("judge_attempt", retries.judge_attempt)

-- Only `http-after-response` sees HAProxy's own responses too, and it takes no action from Lua.
core.register_fetches("change_response", function(txn)
  responses.change(txn:get_priv(), responses.present(txn), txn)
  return true
end)

for _, class in ipairs({ deadlines.Filter, mirrors.Filter }) do
  core.register_filter(class.id, class, function()
    return class
  end)
end
