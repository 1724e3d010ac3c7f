-- Refuses a path that a backend could read as one for a rule that is closed or redirects.

local answer = require("answer")
local conditions = require("conditions")
local matching = require("matching")
local path_reading = require("path_reading")
local records = require("records")

local bypasses = {}

-- A path that matches as it was sent has met the entry already, unless .. takes it elsewhere.
local function gets_past(entry, reading, request)
  local protected = entry.protected_match
  return (
    conditions.meets(request, protected, reading.resolved)
    or reading.ends_with_dot_segment and conditions.meets(request, protected, reading.resolved .. "/")
  ) and (reading.has_parent_segment or not conditions.passes(request.path, entry.match.path, request))
end

local function gets_past_any(groups, reading, request)
  for _, id in ipairs(groups) do
    local group = records.get(id)
    for _, position in ipairs(group.protected) do
      if gets_past(matching.entry_at(group, position, request), reading, request) then
        return true
      end
    end
  end
  return false
end

function bypasses.refuse(entry, groups, request)
  if not entry.could_bypass or not path_reading.has_odd_spelling(request.path) then
    return
  end
  local reading = path_reading.read(request.path)
  if
    reading.is_unsafe
    or entry.has_path_pattern and path_reading.has_parameter(request.path)
    or gets_past_any(groups, reading, request)
  then
    answer(400, "a backend could read the path as one for a rule that is closed or redirects")
  end
end

return bypasses
