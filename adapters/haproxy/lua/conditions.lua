-- Tests a request against one match of a rule.

local conditions = {}

-- As in messages/route/automaton.hpp. No byte leads out of the states up to this one.
local accepted = 1

-- In the units of request.lua.
local cost_of_a_test = 32

local function run(automaton, bytes)
  local class_of, class_count = automaton.class_of, automaton.class_count
  local transitions, state = automaton.transitions, automaton.start
  for at = 1, #bytes do
    if state <= accepted then
      return state, at
    end
    state = transitions[state * class_count + class_of[bytes[at] + 1] + 1]
  end
  return state, #bytes
end

local comparisons = {}

function comparisons.exact(text, wanted)
  return text == wanted
end

function comparisons.starts_with(text, start)
  return text:sub(1, #start) == start
end

function comparisons.ends_with(text, ending)
  return ending == "" or text:sub(-#ending) == ending
end

-- The prefix has no final slash.
function comparisons.prefix(path, prefix)
  return path == prefix or path:sub(1, #prefix + 1) == prefix .. "/"
end

function comparisons.regular_expression(text, id, request)
  local automaton = request:automaton(id)
  local state, steps = run(automaton, request:bytes_of(text))
  request:spend(steps)
  return automaton.is_final[state + 1] == 1
end

function conditions.passes(text, test, request)
  request:spend(cost_of_a_test)
  return text and comparisons[test.type](text, test.value, request)
end

local passes = conditions.passes

local function has_header(test, request)
  -- Whatever comes before the value that OCI added is the client's.
  if test.is_forwarded then
    return passes(request:last_value(test.name), test, request)
  end
  local lines = request:header_lines(test.name) or {}
  for index = 0, test.takes_any_line and #lines or 0 do
    if passes(lines[index], test, request) then
      return true
    end
  end
  return false
end

local function all(tests, holds, request)
  for _, test in ipairs(tests or {}) do
    if not holds(test, request) then
      return false
    end
  end
  return true
end

local function has_parameter(test, request)
  return passes(request:parameter(test.name), test, request)
end

-- `path` is the request's own, or another reading of it.
function conditions.meets(request, match, path)
  return (not match.method or match.method == request.method)
    and passes(path, match.path, request)
    and all(match.headers, has_header, request)
    and all(match.query, has_parameter, request)
end

return conditions
