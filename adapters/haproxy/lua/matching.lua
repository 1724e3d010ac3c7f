-- Finds the entry that serves a request. routes.hpp says how a port's entries are laid out.

local conditions = require("conditions")
local records = require("records")

local matching = {}

local longest_hostname = 253

-- What the table has for the most specific hostname that takes the host, or nil.
function matching.for_host(by_hostname, host)
  local found = by_hostname[host]
  local dot = host:find(".", math.max(1, #host - longest_hostname), true)
  while dot and not found do
    found = by_hostname["*" .. host:sub(dot)]
    dot = host:find(".", dot + 1, true)
  end
  return found or by_hostname[""]
end

-- The ids of the groups whose entries apply to the host, in the order of their precedence.
function matching.groups_for(port, host)
  return matching.for_host(port.hosts, host) or {}
end

-- A request pays for an entry whether or not it is cached, so that its answer is always the same.
function matching.entry_at(group, position, request)
  local entry = records.get(group.entries[position])
  request:spend(entry.size)
  return entry
end

local function first_that_matches(group, positions, best, request)
  for _, position in ipairs(positions) do
    if position > best then
      break
    end
    if conditions.meets(request, matching.entry_at(group, position, request).match, request.path) then
      return position
    end
  end
  return best
end

-- Only the entries that want some start of the path are tested. The longest start most often wins.
local function find_in(group, request)
  local best, path = math.maxinteger, request.path
  for _, length in ipairs(group.lengths) do
    local positions = length <= #path and group.starts[path:sub(1, length)]
    if positions then
      best = first_that_matches(group, positions, best, request)
    end
  end
  return group.entries[best]
end

-- Returns the entry's id, or nil.
function matching.find(groups, request)
  for _, id in ipairs(groups) do
    local found = find_in(records.get(id), request)
    if found then
      return found
    end
  end
end

return matching
