-- pcall, xpcall and the coroutine library: as in stock Lua, but a stop or a wait propagates.

local calls = require "bridge.calls"
local checks = require "stdlib.checks"
local frames = require "frames"
local meter = require "meter"

local pcall, xpcall, error, type, select = pcall, xpcall, error, type, select
local resume, yield, running = coroutine.resume, coroutine.yield, coroutine.running
local status, close, isyieldable = coroutine.status, coroutine.close, coroutine.isyieldable
local WAIT, workers = calls.WAIT, calls.workers

local protected = { coroutine = {} }
local library = protected.coroutine

-- Lua's own count of nested calls is reset after each caught error or yield, and the time
-- that a stop takes to unwind them all grows with the square of their number.
local MAX_DEPTH = 200
local depths = setmetatable({}, { __mode = "k" })

local function leave(thread, depth, ok, ...)
  depths[thread] = depth
  if not ok then meter.stop_if_fatal((...)) end
  return ok, ...
end

local function protect(call, ...)
  local thread = running()
  local depth = depths[thread] or 0
  if depth == MAX_DEPTH then return false, "C stack overflow" end
  depths[thread] = depth + 1
  return leave(thread, depth, call(...))
end

function protected.pcall(...)
  if ... == nil then checks.any("pcall", 1, ...) end
  return protect(pcall, ...)
end

function protected.xpcall(...)
  local fn, handler = ...
  if type(handler) ~= "function" then checks.bad_type("xpcall", 2, "function", ...) end
  local postponed
  local function handle(err)
    -- Hooks may be off here. If so, the mod's handler runs once the stack has unwound.
    postponed = meter.is_fatal(err) or meter.may_come_from_hook(err)
    if postponed then return err end
    return handler(err)
  end
  local function finish(ok, ...)
    if ok or not postponed then return ok, ... end
    return false, (select(2, protect(pcall, handler, (...))))
  end
  return finish(protect(xpcall, fn, handle, select(3, ...)))
end

-- Coroutines that wait for the host. To the mod they are still running.
local waiting = setmetatable({}, { __mode = "k" })
-- Dead coroutines whose hook may be off, with their error. Their __close must never run.
local unmetered = setmetatable({}, { __mode = "k" })

local function belongs_to_host(thread)
  return workers[thread] or waiting[thread]
end

protected.belongs_to_host = belongs_to_host

local function resumed(thread, ok, ...)
  if ok and ... == WAIT then
    waiting[thread] = true
    local value, result_status = yield(WAIT)
    waiting[thread] = nil
    return resumed(thread, resume(thread, value, result_status))
  end
  if not ok then
    if meter.is_fatal((...)) then
      if meter.trace == "" then meter.trace = frames.traceback(thread, 0, "") end
      meter.stop()
    end
    if meter.may_come_from_hook((...)) and status(thread) == "dead" then
      unmetered[thread] = ...
    end
  end
  return ok, ...
end

local function resume_own(thread, ...)
  if belongs_to_host(thread) then return false, "cannot resume non-suspended coroutine" end
  return resumed(thread, resume(thread, ...))
end

local function close_own(thread)
  if unmetered[thread] ~= nil then return false, unmetered[thread] end
  local ok, err = close(thread)
  if ok then return true end
  meter.stop_if_fatal(err)
  return false, err
end

local function create(name, ...)
  checks.type(name, 1, "function", ...)
  local thread = meter.create((...))
  meter.charge(0)
  return thread
end

function library.create(...)
  return (create("coroutine.create", ...))
end

function library.resume(...)
  if type((...)) ~= "thread" then checks.bad_type("coroutine.resume", 1, "thread", ...) end
  return resume_own(...)
end

local function unwrap(thread, was_alive, ok, ...)
  if ok then return ... end
  local err = ...
  if was_alive and status(thread) == "dead" then
    if calls.on_failure then calls.on_failure(thread, err) end
    err = select(2, close_own(thread))
  end
  if type(err) == "string" then checks.fail(err) end
  error(err, 0)
end

local wrapped = setmetatable({}, { __mode = "k" })

--- Returns whether the mod would catch an error that is raised in `thread` now.
function protected.catches(thread)
  return (depths[thread] or 0) > 0 or not (workers[thread] or wrapped[thread])
end

function library.wrap(...)
  local thread = create("coroutine.wrap", ...)
  wrapped[thread] = true
  return function(...) return unwrap(thread, status(thread) ~= "dead", resume_own(thread, ...)) end
end

function library.status(...)
  local thread = checks.type("coroutine.status", 1, "thread", ...)
  return belongs_to_host(thread) and thread ~= running() and "normal" or status(thread)
end

function library.close(...)
  local thread = checks.type("coroutine.close", 1, "thread", ...)
  local state = library.status(thread)
  if state == "running" or state == "normal" then
    checks.fail("cannot close a " .. state .. " coroutine")
  end
  return close_own(thread)
end

-- The coroutine in which the host runs a call stands for the main thread.

function library.running()
  local thread = running()
  return thread, workers[thread] ~= nil
end

function library.isyieldable(...)
  local thread = select("#", ...) == 0 and running()
    or checks.type("coroutine.isyieldable", 1, "thread", ...)
  return not workers[thread] and isyieldable(thread)
end

function library.yield(...)
  if workers[running()] then error("attempt to yield from outside a coroutine", 0) end
  return yield(...)
end

return protected
