-- Reads what Troupe has put in HAProxy's maps. A record is a Lua table literal that never changes,
-- and its id is the digest of its text. So a thread may keep what it has decoded.

local records = {}

local index = Map.new("index.map", Map._str)
local chunks = Map.new("records.map", Map._str)
local upstreams = Map.new("upstreams.map", Map._str)

local generation_bytes = tonumber(os.getenv("RECORD_CACHE_BYTES"))

local generation_seconds = 10

-- The cache has two generations. What was not used during a whole one is dropped, as are the
-- records that an edit has replaced.
local young, old, young_bytes, young_since = {}, {}, 0, 0

local function keep(key, record)
  local now = core.now().sec
  if young_bytes > generation_bytes or now - young_since >= generation_seconds then
    young, old, young_bytes, young_since = {}, young, 0, now
  end
  young[key] = record
  young_bytes = young_bytes + record.size
  return record
end

local function decode(text)
  local record = assert(load("return" .. text, "record", "t", {}))()
  record.size = #text
  return record
end

local function text_of(id)
  local found = {}
  repeat
    local chunk = chunks:lookup(id .. "." .. #found)
    found[#found + 1] = chunk
  until not chunk
  assert(found[1], "a record is missing")
  return table.concat(found)
end

function records.get(id)
  return young[id] or keep(id, old[id] or decode(text_of(id)))
end

-- What the index holds under the key at this moment, or nil.
function records.look_up(key)
  return index:lookup(key)
end

-- An upstream moves from one section to another, so its text is looked up each time.
function records.upstream(id)
  local text = assert(upstreams:lookup(id), "an upstream is missing")
  return young[text] or keep(text, old[text] or decode(text))
end

return records
