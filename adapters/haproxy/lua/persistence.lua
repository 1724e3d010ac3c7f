-- Cookie persistence. A cookie holds a pin: the digest of an endpoint, with which its server's name
-- ends. HAProxy's own `cookie` is fixed for a section, and cannot follow an application's cookie.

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

function persistence.session_of(cookie, txn)
  return cookie and { cookie = cookie, pin = txn.f:req_cook(cookie.name) }
end

function persistence.set_cookie(session, headers, txn)
  local server = txn:get_var("txn.is_relayed") and txn.f:srv_name()
  local pin = server and server:sub(-16)
  if pin and needs_cookie(session, pin, txn) then
    headers:add_header("set-cookie", session.cookie.name .. "=" .. pin .. session.cookie.attributes)
  end
end

return persistence
