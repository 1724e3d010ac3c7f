-- One request, as the tests of a match see it. Each part is read when it is first needed.

local answer = require("answer")
local records = require("records")

local Request = {}
Request.__index = Request

-- In bytes that are read, of values and of the records that test them. It must take far less than
-- the second after which HAProxy's watchdog ends the worker, since a request whose client has left
-- is routed without a pause.
local most_work = 2 * 1024 * 1024

function Request.new(txn)
  return setmetatable({
    txn = txn,
    method = txn:get_var("txn.method"),
    path = txn:get_var("txn.path") or "",
    host = txn:get_var("txn.host") or "",
    work = 0,
    response_changes = {},
  }, Request)
end

-- A request that costs too much is refused, so that it never falls to a later rule.
function Request:spend(work)
  self.work = self.work + work
  if self.work > most_work then
    answer(431, "the routes of its host would take too long to test against the request")
  end
end

-- An automaton may have to be decoded, for which a request pays once.
function Request:automaton(id)
  self.automata = self.automata or {}
  if not self.automata[id] then
    local found = records.get(id)
    self:spend(#found.class_of + #found.transitions)
    self.automata[id] = found
  end
  return self.automata[id]
end

-- The header's lines, from index 0, or nil. The name is in lower case.
function Request:header_lines(name)
  self.headers = self.headers or self.txn.http:req_get_headers()
  return self.headers[name]
end

function Request:header(name)
  local lines = self:header_lines(name)
  return lines and lines[0]
end

-- The last of the header's values, which commas part, even after a client's open quote.
function Request:last_value(name)
  self.last_values = self.last_values or {}
  if self.last_values[name] == nil then
    local line = self.txn.f:req_fhdr(name, -1)
    self.last_values[name] = line and line:reverse():match("^[^,]*"):reverse():match("[^ \t].*") or false
  end
  return self.last_values[name]
end

-- The text as a list of numbers, which many patterns may then read quickly.
function Request:bytes_of(text)
  self.byte_lists = self.byte_lists or {}
  self.byte_lists[text] = self.byte_lists[text] or { text:byte(1, -1) }
  return self.byte_lists[text]
end

local function byte_of(digits)
  return string.char(tonumber(digits, 16))
end

-- Returns false if a % starts no escape.
local function decoded(text)
  local _, marks = text:gsub("%%", "")
  local plain, escapes = text:gsub("%+", " "):gsub("%%(%x%x)", byte_of)
  return marks == escapes and plain
end

local function first_values(query)
  local values = {}
  for pair in query:gmatch("[^&]+") do
    local name, value = pair:match("^([^=]*)=?(.*)")
    name = decoded(name)
    if name and values[name] == nil then
      values[name] = decoded(value)
    end
  end
  return values
end

function Request:parameter(name)
  self.parameters = self.parameters or first_values(self.txn.f:query() or "")
  return self.parameters[name]
end

return Request
