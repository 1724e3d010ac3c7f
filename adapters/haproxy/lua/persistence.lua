-- A BackendPolicy's cookie, and a rule's `sessionPersistence`. Both hold a pin: the digest of an
-- endpoint, with which its server's name ends. HAProxy's own `cookie` is fixed for a section, and
-- cannot follow an application's cookie.

local now_ms = require("now_ms")
local records = require("records")

local persistence = {}

-- The server that the request's cookie names, if the upstream still has it.
function persistence.server_for(id, upstream, txn)
  local pin = upstream.cookie and txn.f:req_cook(upstream.cookie.name)
  return pin and records.look_up(id .. "/" .. pin)
end

local function starts_session(cookie, txn)
  if cookie.follows == "*" then
    return txn.f:res_fhdr("set-cookie")
  end
  return txn.f:res_cook(cookie.follows)
end

-- An application's session starts when it sets its cookie, and moves if its server has gone.
local function needs_cookie(session, pin, txn)
  if session.cookie.follows then
    return starts_session(session.cookie, txn) or session.pin and session.pin ~= pin
  end
  return session.pin ~= pin
end

local function pin_of_server(txn)
  local server = txn:get_var("txn.is_relayed") and txn.f:srv_name()
  return server and server:sub(-16)
end

local PolicySession = {}
PolicySession.__index = PolicySession

function PolicySession:renew(headers, txn)
  local pin = pin_of_server(txn)
  if pin and needs_cookie(self, pin, txn) then
    headers:add_header("set-cookie", self.cookie.name .. "=" .. pin .. self.cookie.attributes)
  end
end

-- A rule's session leaves the choice of a backend to the weights. So it holds a pin for each backend
-- that it has met, the newest first, each with the time at which it was made.
local RuleSession = {}
RuleSession.__index = RuleSession

-- A rule has no more backends.
local most_pins = 16

local function live_pins(settings, txn)
  local value = (settings.attributes and txn.f.req_cook or txn.f.req_fhdr)(txn.f, settings.name) or ""
  local oldest = settings.timeout_ms and now_ms(txn) - settings.timeout_ms or 0
  local pins = {}
  for pin, made in value:sub(1, 32 * most_pins):gmatch("%f[%w](%x+)%.(%d+)") do
    if #pin == 16 and #made == 13 and tonumber(made) > oldest then
      table.insert(pins, { pin = pin, made = made })
    end
  end
  return pins
end

function RuleSession:find_server(id)
  for _, each in ipairs(self.pins) do
    local server = records.look_up(id .. "/" .. each.pin)
    if server then
      self.pin = each.pin
      return server
    end
  end
end

function RuleSession:value_with(pin, txn)
  local entries = { pin .. "." .. now_ms(txn) }
  for _, each in ipairs(self.pins) do
    if each.pin ~= self.pin and each.pin ~= pin and #entries < most_pins then
      table.insert(entries, each.pin .. "." .. each.made)
    end
  end
  return table.concat(entries, "-")
end

function RuleSession:renew(headers, txn)
  local pin, settings = pin_of_server(txn), self.settings
  if not pin or pin == self.pin then
    return
  elseif settings.attributes then
    local attributes = settings.attributes .. (self.is_secure and "; Secure" or "")
    headers:add_header("set-cookie", settings.name .. "=" .. self:value_with(pin, txn) .. attributes)
  else
    headers:del_header(settings.name)
    headers:add_header(settings.name, self:value_with(pin, txn))
  end
end

-- Returns the request's session, if it is to have one, and the server to which that is pinned. A rule's
-- own settings take the place of the BackendPolicy's.
function persistence.session_of(id, upstream, request)
  local txn, settings, cookie = request.txn, request.rule.session, upstream.cookie
  if settings then
    local session = { settings = settings, pins = live_pins(settings, txn), is_secure = request.is_secure }
    return setmetatable(session, RuleSession), session:find_server(id)
  elseif cookie then
    local session = { cookie = cookie, pin = txn.f:req_cook(cookie.name), forbids_fallback = cookie.disables_fallback }
    return setmetatable(session, PolicySession), persistence.server_for(id, upstream, txn)
  end
end

return persistence
