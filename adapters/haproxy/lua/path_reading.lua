-- How a backend may read a path. It is the reading of actors/rules/core/path_reading.hpp, which
-- `explain` uses, and a test holds the two together.

local path_reading = {}

-- As in messages/proxy/path_limits.hpp.
local deepest_parent_segments = 4

local function has_odd_character(path)
  return path:find("[%%;#\\]") or path:find("//", 1, true)
end

local function has_parent_segment(path)
  return (path .. "/"):find("/../", 1, true)
end

local function byte_or_letter(digits)
  return #digits == 2 and digits ~= "00" and string.char(tonumber(digits, 16)) or "_" .. digits
end

-- A % that starts no escape, or that of NUL, stands for a letter of no consequence.
local function simplified(path)
  return (path:gsub("%%(%x?%x?)", byte_or_letter):gsub("\\", "/"):gsub("[;#][^/]*", ""):gsub("//+", "/"))
end

-- Drops every .. that follows a name, and that name.
local function resolve_once(segments)
  local kept, at = {}, 1
  while segments[at] do
    if segments[at] ~= ".." and segments[at + 1] == ".." then
      at = at + 1
    else
      kept[#kept + 1] = segments[at]
    end
    at = at + 1
  end
  return kept
end

local function without_dot_segments(path)
  local segments = {}
  for segment in path:gmatch("[^/]+") do
    segments[#segments + 1] = segment ~= "." and segment or nil
  end
  for _ = 1, deepest_parent_segments do
    segments = resolve_once(segments)
  end
  return segments[1] and "/" .. table.concat(segments, "/") or ""
end

local function has_slash_in_parameter(path)
  for parameter in path:lower():gmatch("[;#][^/]*") do
    if parameter:find("%%2f") or parameter:find("%%5c") or parameter:find("\\") then
      return true
    end
  end
  return false
end

function path_reading.has_odd_spelling(path)
  return has_odd_character(path) or (path .. "/"):find("/%.%.?/")
end

function path_reading.has_parameter(path)
  return path:find("[;#]") or path:find("%%3[bB]") or path:find("%%23")
end

function path_reading.read(path)
  local simple = simplified(path)
  local resolved = without_dot_segments(simple)
  local has_parent = has_parent_segment(simple)
  return {
    resolved = resolved .. (simple:sub(-1) == "/" and "/" or ""),
    ends_with_dot_segment = simple:find("/%.%.?$"),
    has_parent_segment = has_parent,
    is_unsafe = has_slash_in_parameter(path)
      or has_parent and (has_odd_character(path) or has_parent_segment(resolved)),
  }
end

-- Whether .. may take the path out of its first `prefix_size` bytes.
function path_reading.leaves_prefix(path, prefix_size)
  if has_odd_character(path) then
    return has_parent_segment(simplified(path))
  end
  return has_parent_segment(path) and has_parent_segment(without_dot_segments(path:sub(prefix_size + 1)))
end

return path_reading
