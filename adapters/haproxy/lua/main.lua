-- The router. It is the same whatever the routes are, since it reads them from HAProxy's maps. It
-- leaves its decision in variables, on which the rules in frontends.cpp and sections.cpp act:
--
--   req.status, req.location    The proxy answers by itself, and txn.why says why.
--   txn.handover                The request goes to the newest worker, through the backend of that name.
--   req.is_counting             The rules call `count` for each rate limit.
--   req.resumes                 The rules then call `resume`.
--   req.split                   The rules count the entry's requests in req.turn, and call `split`.
--   txn.section, txn.server     The request goes to that section, and perhaps to that server.
--   txn.is_last_try             It is sent only once, and so on a new connection.
--   req.new_host, req.new_path  The rules rewrite the request.
--   txn.changes_response        The rules call `change_response`.
--   txn.needs_verdict           The rules call `judge_attempt`.
--   txn.origin, txn.service     For the log, which request_log.cpp reads.
--
-- The plainest requests do not come here. shortcuts.hpp says which.

local Request = require("request")
local admission = require("admission")
local answer = require("answer")
local answer_for_server = require("answer_for_server")
local body_limits = require("body_limits")
local bypasses = require("bypasses")
local change_headers = require("change_headers")
local cors = require("cors")
local deadlines = require("deadlines")
local filters = require("filters")
local forwarding = require("forwarding")
local handover = require("handover")
local matching = require("matching")
local mirrors = require("mirrors")
local policies = require("policies")
local ports = require("ports")
local rate_limits = require("rate_limits")
local records = require("records")
local responses = require("responses")
local retries = require("retries")
local route_stream = require("route_stream")
local subrequest = require("subrequest")
local usage = require("usage")

local function find_entry(request)
  local txn = request.txn
  local port = ports.of(txn)
  if not port.heeds_final_dot and request.host:sub(-1) == "." then
    request.host = request.host:sub(1, -2)
  end
  ports.refuse_misdirected(port, request.host, txn)
  request.port, request.is_secure = port, port.scheme == "https"
  request.groups = matching.groups_for(port, request.host)
  -- CONNECT and OPTIONS * have no path.
  request.entry_id = request.path ~= "" and matching.find(request.groups, request)
  request.entry = request.entry_id and records.get(request.entry_id)
  if request.entry and request.entry.rule then
    txn:set_var("txn.origin", request.entry.origin)
    request.rule = records.get(request.entry.rule)
  end
  request.policies = policies.find(port, request.host, request.entry)
end

-- These need no sign-in. A preflight has no credentials, and a browser sends none before it is on HTTPS.
local function answer_at_once(request)
  local rule = request.rule or answer(404, "no route matches the request")
  request.cors = rule.cors and cors.judge(rule.cors, request)
  table.insert(request.response_changes, rule.response)
  bypasses.refuse(request)
  if request.cors and request.cors.is_preflight then
    answer(204, "the rule answers CORS preflights")
  end
  filters.check_rewrite(rule.rewrite, request.entry, request)
  if rule.redirect and filters.only_secures(rule.redirect, request) then
    filters.redirect(rule.redirect, request)
  end
end

-- `send_on` gets the request only if that is admitted, and is for one of its rule's backends.
local function serve(request, send_on)
  find_entry(request)
  admission.run(request, answer_at_once, function()
    local txn, rule = request.txn, request.rule
    if rule.redirect then
      filters.redirect(rule.redirect, request)
    elseif rule.why_closed then
      forwarding.fail(rule.why_closed, txn)
    end
    txn:set_var("req.memory_percent", usage.percent_of_buffers(txn))
    send_on(rule, request)
  end)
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
local function send_first(rule, request)
  local txn = request.txn
  local copies_body = rule.mirrors and mirrors.start(rule.mirrors, txn)
  local is_retried = retries.are_possible(rule, request)
  local timeouts = is_retried and rule.retry or rule
  if is_retried and not timeouts.has_deadline then
    retries.start(txn)
  elseif (timeouts.has_deadline or copies_body or request.counts_body) and handover.is_possible(txn) then
    deadlines.start(timeouts, txn)
    handover.to(copies_body and "mirrored" or "deadline", "whole", txn)
  elseif request.counts_body then
    answer(503, "the proxy cannot count a body of no stated length now")
  else
    forward(rule, request)
  end
end

local function send_part(rule, request)
  local txn = request.txn
  local part, is_attempt = txn:get_var("txn.part"), txn:get_var("txn.attempt")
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

local function route(request)
  serve(request, send_first)
end

-- A request from a worker that has been replaced has no part, and starts afresh.
local function route_handed_over(request)
  local txn = request.txn
  local part = txn:get_var("txn.part")
  if not part then
    return route(request)
  elseif subrequest.upstream_in(part) then
    return forwarding.send_as_it_is(subrequest.upstream_in(part), txn)
  elseif txn:get_var("txn.attempt") then
    txn:set_var("txn.needs_verdict", true)
  end
  serve(request, send_part)
end

-- A stick table has counted the entry's requests, over all threads. Each entry starts at another
-- slot, or frequent edits would favour the first.
local function split(request)
  local txn = request.txn
  local turn = txn:get_var("req.turn") + tonumber(txn:get_var("req.split"):sub(1, 6), 16)
  forwarding.send(request.rule, forwarding.share_in_turn(request.rule, turn), request)
end

-- Returns what the action is to return.
local function run(step, request, txn)
  request.txn, request.is_paused = txn, false
  local is_done, ending = pcall(step, request)
  local is_answer = type(ending) == "table"
  if not is_done then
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
  if is_answer and ending.reply then
    responses.send(ending.reply, txn)
  end
  return request.is_paused and retries.pause(txn) or act.CONTINUE
end

core.register_action("route", { "http-req" }, function(txn)
  run(route, Request.new(txn), txn)
end)

core.register_action("route_handed_over", { "http-req" }, function(txn)
  return run(route_handed_over, Request.new(txn), txn)
end)

core.register_action("resume", { "http-req" }, function(txn)
  return run(admission.resume, txn:get_priv(), txn)
end)

core.register_action("split", { "http-req" }, function(txn)
  run(split, txn:get_priv(), txn)
end)

core.register_action("change_headers", { "http-req" }, change_headers)

core.register_action("read_usage", { "http-req" }, usage.open_shortcuts)

core.register_action("route_stream", { "tcp-req" }, route_stream, 1)

core.register_action("answer_for_server", { "tcp-res" }, answer_for_server)

core.register_action("read_verdict", { "http-res" }, retries.read_verdict)

core.register_fetches("count", rate_limits.count)

core.register_fetches("judge_attempt", retries.judge_attempt)

-- Only `http-after-response` sees HAProxy's own responses too, and it takes no action from Lua.
core.register_fetches("change_response", function(txn)
  responses.change(txn:get_priv(), responses.present(txn), txn)
  return true
end)

for _, class in ipairs({ body_limits.Filter, deadlines.Filter, mirrors.Filter }) do
  core.register_filter(class.id, class, function()
    return class
  end)
end
