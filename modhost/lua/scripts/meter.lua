-- Counts the mod's instructions, and stops it permanently when the host says so.
--
-- Lua turns hooks off inside a hook, and an error raised there leaves them off for `xpcall`'s
-- handler and for the coroutine that it kills. So the sandbox runs no more of the mod's code
-- after a stop, nor in those two places after any error that a hook can raise.

local frames = require "frames"
local host = require "host"

local sethook, running, create = debug.sethook, coroutine.running, coroutine.create
local collectgarbage, error, type, find = collectgarbage, error, type, string.find
local spend = host.spend

local meter = { stopped = false, trace = "" }

local STOP = {}
local threads = setmetatable({}, { __mode = "k" })
local hook, events = nil, "" -- The hook of every thread, and its events besides counts.

-- One instruction takes as long as its strings are, so a larger heap is checked more often.
local MAX_STRIDE = 4096
local stride = MAX_STRIDE

local function stride_for(kilobytes)
  if kilobytes < 1024 then return MAX_STRIDE end
  return kilobytes < 6 * 1024 and 1024 or kilobytes < 24 * 1024 and 256 or 96
end

local function raise_stop() error(STOP) end

--- Stops the mod. Every later instruction in this coroutine raises, so `__close` cannot run.
local function stop()
  meter.stopped = true
  host.open_reserve()
  if meter.trace == "" then meter.trace = frames.traceback((running()), 0, "") end
  sethook(raise_stop, "", 1)
  error(STOP)
end
meter.stop = stop

--- Undoes a stop whose only purpose was to unwind Lua for Ctrl-C.
function meter.clear_stop() meter.stopped, meter.trace = false, "" end

local function hook_all()
  for thread in next, threads do sethook(thread, hook, events, stride) end
end

local function check(instructions)
  if spend(instructions) then stop() end
  local fitting = stride_for(collectgarbage("count"))
  -- It only shrinks: a heap that was large once can be so again within one long stride.
  if fitting < stride then
    stride = fitting
    hook_all()
  end
end

local function count() check(stride) end
hook, meter.count = count, count

--- Gives every thread a debugger's hook, which passes counts on, or with none the usual one again.
function meter.set_hook(new_hook, new_events)
  if meter.stopped or events == new_events then return end
  hook, events = new_hook or count, new_events
  hook_all()
end

--- Charges for work that the count hook does not see.
function meter.charge(instructions)
  if spend(instructions) then stop() end
end

--- Returns a metered coroutine. It may never finish a stride, so creating it checks the clock.
function meter.create(body)
  local thread = create(body)
  threads[thread] = true
  sethook(thread, hook, events, stride)
  spend(100)
  return thread
end

--- Sets a metatable so that its `__gc` never runs, since hooks are off in a finalizer.
--- Lua gives a table one only if `__gc` is there at this moment.
function meter.set_metatable(t, metatable)
  local finalizer = rawget(metatable, "__gc")
  rawset(metatable, "__gc", nil)
  debug.setmetatable(t, metatable)
  rawset(metatable, "__gc", finalizer)
  return t
end

--- Returns whether `err` ends the mod: it was stopped, or its heap is full.
function meter.is_fatal(err)
  if err == "not enough memory" then host.out_of_memory() end
  return meter.stopped or spend(0)
end

function meter.stop_if_fatal(err)
  if meter.is_fatal(err) then stop() end
end

--- Returns whether `err` may have been raised while Lua was calling the count hook.
function meter.may_come_from_hook(err)
  return type(err) == "string" and #err < 1000
    and (find(err, "stack overflow", 1, true) or err == "error in error handling")
end

-- Allocating much in few instructions ends a collection cycle, so check then too.
local function check_now()
  sethook(hook, events, stride)
  check(stride // 2)
end

local watcher = {}
function watcher.__gc()
  if hook == count and threads[running()] and not meter.stopped then sethook(check_now, "", 1) end
  setmetatable({}, watcher)
end
setmetatable({}, watcher)

return meter
