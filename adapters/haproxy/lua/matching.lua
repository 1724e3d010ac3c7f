-- Finds the entry that serves a request. host_records.hpp says how a port's entries are laid out.

local conditions = require("conditions")
local records = require("records")

local matching = {}

local longest_hostname = 253

-- As in host_records.cpp.
local hashed_bytes = 64

-- What `look_up` gives for the most specific hostname that takes the host, or nil.
local function most_specific(look_up, within, host)
  local found = look_up(within, host)
  local dot = not found and host:find(".", math.max(1, #host - longest_hostname), true)
  while dot and not found do
    found = look_up(within, "*" .. host:sub(dot))
    dot = host:find(".", dot + 1, true)
  end
  return found or look_up(within, "")
end

function matching.for_host(by_hostname, host)
  return most_specific(rawget, by_hostname, host)
end

local function runs_in(buckets, hostname)
  local hash = 0
  for at = 1, #buckets > 1 and math.min(#hostname, hashed_bytes) or 0 do
    hash = (hash * 31 + hostname:byte(at)) & 0xffffffff
  end
  return records.get(buckets[hash % #buckets + 1]).runs[hostname]
end

-- The ids of the groups whose entries apply to the host, in the order of their precedence. A short
-- run is its own group.
function matching.groups_for(port, host)
  local groups = {}
  for _, id in ipairs(most_specific(runs_in, port.hosts, host) or {}) do
    local of_run = records.get(id).groups or { id }
    table.move(of_run, 1, #of_run, #groups + 1, groups)
  end
  return groups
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
