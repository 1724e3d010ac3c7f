-- RequestMirror. A copy is the request as it came. It is queued once the whole of it has passed, so
-- the client waits for nothing, and then comes back to the router as a stream of its own.

local body_length = require("body_length")
local handover = require("handover")
local ports = require("ports")
local queue = require("mirror_queue")
local usage = require("usage")

local mirrors = {}

local largest_body = tonumber(os.getenv("LARGEST_MIRRORED_BODY"))

-- Copies stop well before the clients' own requests are refused.
local most_memory_percent = 50

local is_about_framing = { connection = true, ["content-length"] = true, expect = true, ["transfer-encoding"] = true }

-- All but the length of the body, and the blank line.
local function head_of(txn)
  local lines = { ("%s %s HTTP/1.1"):format(txn:get_var("txn.method"), txn.f:pathq()) }
  for line, name in txn.f:req_hdrs():gmatch("(([^:\r\n]+):[^\r\n]*)") do
    if not is_about_framing[name] then
      table.insert(lines, line)
    end
  end
  return table.concat(lines, "\r\n") .. "\r\nconnection: close\r\n"
end

local function start_copy(chosen, txn)
  return {
    chosen = chosen,
    head = head_of(txn),
    source = ports.source_of(txn),
    request_id = txn:get_var("txn.id"),
    states_length = txn.f:req_fhdr("content-length"),
  }
end

local function finish_copy(copy, body)
  local length = (copy.states_length or body ~= "") and "content-length: " .. #body .. "\r\n" or ""
  for number, upstream in copy.chosen:gmatch("(%d+)=(%w+)") do
    local header = handover.header(copy.source, "copy" .. number, copy.request_id)
    queue.add(upstream, header .. copy.head .. length .. "\r\n" .. body)
  end
end

-- As text, since a filter shares only variables with the router.
local function choose(rule_mirrors, txn)
  local chosen = ""
  for number, mirror in ipairs(rule_mirrors) do
    if txn.f:rand(mirror.denominator) < mirror.numerator then
      chosen = ("%s %d=%s"):format(chosen, number, mirror.upstream)
    end
  end
  return chosen
end

-- A copy would lack what follows an upgrade, and a filter cannot read trailers.
local function can_be_copied(length, txn)
  return (length or 0) <= largest_body and not txn.f:req_fhdr("upgrade") and not txn.f:req_fhdr("trailer")
    and txn:get_var("req.memory_percent") < most_memory_percent and usage.has_spare_connections()
end

-- Returns whether there is a body for the filter to copy.
function mirrors.start(rule_mirrors, txn)
  local chosen, length = choose(rule_mirrors, txn), body_length(txn)
  if chosen == "" or not can_be_copied(length, txn) then
    return false
  elseif length == 0 then
    finish_copy(start_copy(chosen, txn), "")
    return false
  end
  txn:set_var("txn.mirrors", chosen)
  return true
end

-- The mirror that a stream with this part is to send to. An edit may have removed it.
function mirrors.for_part(rule, part)
  return rule.mirrors and rule.mirrors[tonumber(part:match("%d+"))]
end

local Filter = { id = "mirror", flags = filter.FLT_CFG_FL_HTX }
Filter.__index = Filter

-- A body may come a byte at a time, and each piece takes room of its own.
local bytes_per_piece = 64

-- What the bodies that are still coming hold, by their first mirror. Slow uploads would else take all
-- the room.
local incoming = {}
local most_incoming = math.max(queue.share_of_a_mirror, largest_body * 3 // 2)

local function note_incoming(upstream, size)
  local total = (incoming[upstream] or 0) + size
  incoming[upstream] = total > 0 and total or nil
end

function Filter.new()
  return setmetatable({ length = 0, reserved = 0 }, Filter)
end

function Filter:drop()
  if self.reserved > 0 then
    queue.release(self.reserved)
    note_incoming(self.upstream, -self.reserved)
  end
  self.copy, self.pieces, self.reserved = nil, nil, 0
end

function Filter:reserve(size)
  if (incoming[self.upstream] or 0) + size > most_incoming or not queue.reserve(size) then
    return self:drop()
  end
  note_incoming(self.upstream, size)
  self.reserved = self.reserved + size
end

function Filter:http_headers(txn, message)
  local chosen = not message:is_resp() and txn:get_var("txn.mirrors")
  if chosen then
    self.copy, self.pieces, self.upstream = start_copy(chosen, txn), {}, chosen:match("=(%w+)")
    self:reserve(#self.copy.head)
    filter.register_data_filter(self, message.channel)
  end
  return filter.CONTINUE
end

function Filter:http_payload(_, message)
  local piece = self.copy and message:body() or ""
  self.length = self.length + #piece
  if self.length > largest_body then
    self:drop()
  elseif piece ~= "" then
    table.insert(self.pieces, piece)
    self:reserve(#piece + bytes_per_piece)
  end
end

function Filter:http_end(_, message)
  if self.copy and not message:is_resp() then
    local copy, body = self.copy, table.concat(self.pieces)
    self:drop()
    finish_copy(copy, body)
  end
  return filter.CONTINUE
end

function Filter:end_analyze()
  self:drop()
  return filter.CONTINUE
end

mirrors.Filter = Filter

return mirrors
