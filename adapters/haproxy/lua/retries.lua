-- A rule's `retry`. HAProxy's own codes and count are fixed for a section, and it has no backoff. So
-- one stream keeps the request, and hands it over once for each attempt. A stick table numbers the
-- attempts. Each pauses, tries one endpoint, and gives its response the one status that the keeper's
-- backend retries if another is to follow. That backend's timeout starts again each time, so a
-- deadline for them all takes one more stream, ahead of the keeper.

local body_length = require("body_length")
local deadlines = require("deadlines")
local handover = require("handover")
local now_ms = require("now_ms")
local responses = require("responses")

local retries = {}

-- What is sure to fit in a buffer, beside the largest headers and what a rule adds to them.
local largest_body = 16384

-- It holds the response's own status, and then any deadline for its body.
local verdict_header = "x-troupe-attempt"
local retried_status, unretried_status = 425, 500

local is_idempotent = { GET = true, HEAD = true, OPTIONS = true, TRACE = true, PUT = true, DELETE = true }

-- Over HTTP/2 a GET has no length. If it has a body all the same, its first attempt finds that out.
local function can_be_kept(request)
  local txn = request.txn
  local length = body_length(txn)
  if not length and request.method ~= "PUT" and not txn.f:req_fhdr("transfer-encoding") then
    length = is_idempotent[request.method] and 0
  end
  return length and length <= largest_body and not txn.f:req_fhdr("expect") and not txn:get_var("req.is_grpc")
end

-- Only the worker that began a request has its count.
local function worker_tag(txn)
  return ("+%06x"):format(txn:get_var("proc.first_turn"))
end

function retries.are_possible(rule, request)
  return rule.retry and rule.retry.attempts > 0 and can_be_kept(request) and handover.is_possible(request.txn)
end

function retries.start(txn)
  handover.to("attempts", ("%s%08x"):format(worker_tag(txn), txn.f:rand()), txn)
end

-- A response that was to be retried gets here only if HAProxy had no buffer for the request. Its
-- attempt has left no line in the log, so this stream gives the reason for one.
function retries.read_verdict(txn)
  local status, deadline = txn.f:res_fhdr(verdict_header):match("^(%d+) ?(%d*)$")
  txn.http:res_del_header(verdict_header)
  if txn.f:status() == retried_status then
    txn:set_var("txn.why", "the request could not be sent again")
  end
  if status and tonumber(status) ~= txn.f:status() then
    txn.http:res_set_status(tonumber(status))
  end
  if tonumber(deadline) then
    txn:set_var("txn.deadline", tonumber(deadline))
  end
end

local function backoff_ms(retry, attempt, txn)
  local base = retry.backoff_ms << math.min(attempt - 2, 4)
  return math.min(base + txn.f:rand(1000) * base // 4000, retry.longest_backoff_ms)
end

-- Returns whether the attempt has yet to wait, and is to be routed again afterwards. Past the
-- deadline it waits for the first stream to end it.
function retries.must_pause(retry, txn)
  local attempt, now = txn:get_var("txn.attempt"), now_ms(txn)
  if attempt == 1 then
    return false
  end
  local start = txn:get_var("txn.starts_at") or now + backoff_ms(retry, attempt, txn)
  txn:set_var("txn.starts_at", start)
  return now < start or deadlines.has_passed(txn)
end

-- What the router's action returns meanwhile. HAProxy would send a request whose client has left.
function retries.pause(txn)
  if txn.req:may_recv() then
    act.wake_time(math.max(txn:get_var("txn.starts_at") - now_ms(txn), 1))
    return act.YIELD
  end
  local is_late = deadlines.has_passed(txn)
  txn:set_var("txn.why", (is_late and "the rule's timeout passed" or "the client left") .. " before the next attempt")
  return responses.answer_at_once(is_late and 504 or 499, txn)
end

-- Returns a number that all the request's attempts share, by which they choose the same backend.
function retries.begin_attempt(rule, request)
  local txn = request.txn
  local part, attempt = txn:get_var("txn.part"), txn:get_var("txn.attempt")
  request.attempt = attempt
  request.may_be_retried = attempt <= rule.retry.attempts and body_length(txn) and part:sub(1, 7) == worker_tag(txn)
  deadlines.start(rule, txn)
  return tonumber(part:sub(8), 16)
end

-- With 503 no endpoint was reached. After any other failure, the request may have taken effect.
local function deserves_retry(request, status, txn)
  local retry = request.rule.retry
  if txn:get_var("txn.is_relayed") then
    return retry.codes[tostring(status)]
  elseif txn:get_var("txn.why") then
    return false
  end
  local is_unanswered = status == 502 or status == 504 and retry.has_attempt_timeout
  return status == 503 or is_unanswered and is_idempotent[request.method]
end

function retries.judge_attempt(txn)
  local request, status = txn:get_priv(), txn.f:status()
  local deadline = txn:get_var("txn.is_relayed") and txn:get_var("txn.deadline")
  txn.http:res_del_header(verdict_header)
  txn.http:res_add_header(verdict_header, status .. (deadline and " " .. deadline or ""))
  local can_retry = request.may_be_retried and not txn:get_var("txn.had_interim")
    and not txn:get_var("proc.is_draining")
  if can_retry and deserves_retry(request, status, txn) then
    txn:set_var("txn.attempt", 0)
    txn.http:res_set_status(retried_status)
  elseif status == retried_status then
    txn:set_var("txn.own_status", status)
    txn.http:res_set_status(unretried_status)
  end
  return true
end

return retries
