-- The CORS filter. Troupe has joined its lists, and put its origins in lower case.

local cors = {}

-- An origin is its `start`, and if it has a wildcard then some labels and its `rest`.
local function is_origin(allowed, origin)
  if not allowed.rest then
    return origin == allowed.start
  end
  local last = #origin - #allowed.rest
  return last > #allowed.start
    and origin:sub(1, #allowed.start) == allowed.start
    and origin:sub(last + 1) == allowed.rest
    and not origin:sub(#allowed.start + 1, last):find("[/:]")
end

local function allows(policy, origin)
  local lower = origin:lower()
  for _, allowed in ipairs(policy.origins) do
    if is_origin(allowed, lower) then
      return true
    end
  end
  return policy.allows_any_origin and origin ~= ""
end

-- A wildcard echoes what the preflight asked for, since * means nothing beside credentials.
local function granted(list, asked)
  if list == "*" then
    return asked
  end
  return list
end

-- What the response is to get. The headers' names lack their common start.
function cors.judge(policy, request)
  local origin = request:header("origin")
  local method = request:header("access-control-request-method")
  local is_preflight = origin and method and request.method == "OPTIONS"
  if not origin or not allows(policy, origin) then
    return { is_preflight = is_preflight, headers = {} }
  end
  local headers = {
    ["allow-origin"] = origin,
    ["allow-credentials"] = policy.allows_credentials and "true",
    ["expose-headers"] = policy.exposed_headers,
  }
  if is_preflight then
    headers["max-age"] = policy.max_age
    headers["allow-methods"] = granted(policy.methods, method)
    headers["allow-headers"] = granted(policy.headers, request:header("access-control-request-headers"))
  end
  return { is_preflight = is_preflight, headers = headers, exposes_all = policy.exposes_all }
end

-- The frontend has removed the backend's own, since the policy has the last word.
function cors.add_headers(verdict, headers, txn)
  headers:add_header("vary", "Origin")
  for name, value in pairs(verdict.headers) do
    headers:add_header("access-control-" .. name, value)
  end
  if verdict.exposes_all then
    headers:add_header("access-control-expose-headers", txn.f:res_hdr_names() or "")
  end
end

return cors
