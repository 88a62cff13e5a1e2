-- Counts the mod's instructions, and stops it for good when the host says so.
--
-- Lua turns hooks off inside a hook, and an error raised there leaves them off for `xpcall`'s
-- handler and for the coroutine that it kills. So the sandbox runs no more of the mod's code
-- after a stop, nor in those two places after any error that a hook can raise.

local host = require "host"
local frames = require "frames"

local sethook, running, create = debug.sethook, coroutine.running, coroutine.create
local collectgarbage, error, type, find = collectgarbage, error, type, string.find
local spend, out_of_memory = host.spend, host.out_of_memory

local meter = { stopped = false, trace = "" }

local STOP = {}
-- One instruction on a long string can take milliseconds, so a large heap is watched closely.
local STRIDE, SHORT_STRIDE, LARGE_HEAP_KB = 1000, 50, 16 * 1024

local stride = STRIDE

local function refuse() error(STOP) end

--- Stops the mod. Every later instruction in this coroutine raises, so `__close` cannot run.
local function stop()
  if not meter.stopped then
    meter.stopped = true
    meter.trace = frames.traceback((running()), 0, "")
  end
  sethook(refuse, "", 1)
  error(STOP)
end
meter.stop = stop

local function count()
  if spend(stride) then stop() end
end

local function count_and_adjust()
  stride = collectgarbage("count") > LARGE_HEAP_KB and SHORT_STRIDE or STRIDE
  sethook(count, "", stride)
  if spend(0) then stop() end
end

--- Charges for work that the count hook does not see.
function meter.charge(instructions)
  if spend(instructions) then stop() end
end

--- A coroutine that is metered. Its first stride is paid now, as it may never finish one.
function meter.create(body)
  local thread = create(body)
  sethook(thread, count, "", stride)
  return thread
end
meter.STRIDE = STRIDE

--- Brings a coroutine that is about to be resumed in line with the size of the heap.
function meter.adjust(thread)
  if stride ~= STRIDE then sethook(thread, count, "", stride) end
end

--- Whether `err` ends the mod: a stop, a full heap, or Python's Ctrl-C, which is userdata.
function meter.is_fatal(err)
  if type(err) == "userdata" then
    host.interrupt(err)
  elseif err == "not enough memory" then
    out_of_memory()
  end
  return meter.stopped or spend(0)
end

--- Whether `err` may have been raised while Lua was calling the count hook.
function meter.may_come_from_hook(err)
  return type(err) == "string" and (find(err, "stack overflow", 1, true) or err == "error in error handling")
end

-- Allocating much in few instructions ends a collection cycle: look at the clock then too.
local function watch_collections()
  setmetatable({}, { __gc = function()
    local _, is_main = running()
    if not is_main and not meter.stopped then sethook(count_and_adjust, "", 1) end
    watch_collections()
  end })
end
watch_collections()

return meter
