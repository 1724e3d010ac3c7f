-- The copies that wait to be sent, and the tasks that send them to the proxy's own socket. Each thread
-- has its own. A copy that finds no room is dropped, and no mirror takes over a quarter of the room.

local queue = {}

local socket_address = os.getenv("HANDOVER_SOCKET")
local most_bytes = tonumber(os.getenv("MIRROR_BYTES"))
local most_senders = tonumber(os.getenv("MIRROR_CONNECTIONS"))

queue.share_of_a_mirror = most_bytes // 4

-- For a copy to wait in the queue, and then again for its response.
queue.timeout_seconds = 10

-- Nothing can wake a task, and HAProxy 2.6 leaks a little for each new one. So senders poll, and stay.
local poll_ms = 100

local bytes_per_copy = 512

-- By upstream. A lane exists while it has bytes.
local lanes = {}
local bytes, senders, unsent = 0, 0, 0

-- Returns whether there was room.
function queue.reserve(size)
  local has_room = bytes + size <= most_bytes
  bytes = bytes + (has_room and size or 0)
  return has_room
end

function queue.release(size)
  bytes = bytes - size
end

local function take()
  for _, lane in pairs(lanes) do
    if lane.copies[1] and lane.senders < most_senders // 4 then
      return table.remove(lane.copies, 1), lane
    end
  end
end

-- The response is read only so that the mirror can finish it.
local function deliver(copy)
  local socket = core.tcp()
  local ends_at = core.now().sec + queue.timeout_seconds
  socket:settimeout(queue.timeout_seconds)
  local is_open = socket:connect(socket_address) and socket:send(copy.text)
  while is_open and core.now().sec <= ends_at do
    is_open = socket:receive(16384)
  end
  socket:close()
end

local function send(copy, lane)
  lane.senders = lane.senders + 1
  if core.now().sec <= copy.queued_at + queue.timeout_seconds then
    pcall(deliver, copy)
  end
  lane.senders, lane.bytes, unsent = lane.senders - 1, lane.bytes - copy.size, unsent - 1
  queue.release(copy.size)
  if lane.bytes == 0 then
    lanes[copy.upstream] = nil
  end
end

local function keep_sending()
  while true do
    local copy, lane = take()
    if copy then
      send(copy, lane)
    else
      core.msleep(poll_ms)
    end
  end
end

function queue.add(upstream, text)
  local lane = lanes[upstream] or { copies = {}, bytes = 0, senders = 0 }
  local size = #text + bytes_per_copy
  if lane.bytes >= queue.share_of_a_mirror or not queue.reserve(size) then
    return
  end
  lanes[upstream], lane.bytes, unsent = lane, lane.bytes + size, unsent + 1
  table.insert(lane.copies, { upstream = upstream, text = text, size = size, queued_at = core.now().sec })
  if senders < math.min(unsent, most_senders) then
    senders = senders + 1
    core.register_task(keep_sending)
  end
end

return queue
