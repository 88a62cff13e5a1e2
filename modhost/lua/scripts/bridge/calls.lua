-- Runs the mod's functions for the host, each in a metered coroutine.
--
-- A coroutine that fails keeps its stack, which gives the line even for a full heap, where Lua
-- calls no message handler. One that finishes is kept for the next call.

local host = require "host"
local frames = require "frames"
local meter = require "meter"
local registry = require "bridge.registry"
local wire = require "bridge.serialization"

local resume, yield, close = coroutine.resume, coroutine.yield, coroutine.close
local isyieldable, running = coroutine.isyieldable, coroutine.running
local type, error, select, pcall, pack = type, error, select, pcall, table.pack
local proxies, values, decode, encode = registry.proxies, registry.values, wire.decode, wire.encode

-- How a result is to be read. With no status it is a number, boolean, nil or string as it stands.
local PACKED, HANDLE, FAILED, WAITING, STOPPED, FAILED_THERE = 1, 2, 3, 4, 5, 6
-- The bits of `how`, which status.py explains.
local WAITS <const> = 1
local RETURNS <const> = 2
local ALL_PACKED <const> = 4
local FIRST_HANDLE <const> = 8
local SECOND_HANDLE <const> = 16

local calls = {
  WAIT = {}, -- Yielded up to the host, through any of the mod's own coroutines.
  workers = setmetatable({}, { __mode = "k" }),
}

local WAIT, DONE, workers = calls.WAIT, {}, calls.workers
local idle, may_wait = nil, false
local suspended, last_suspended = {}, 0

local function export(value)
  local kind = type(value)
  if kind == "table" or kind == "function" or kind == "thread" then
    return encode({ value }, 1), PACKED
  end
  return value
end

local function work(fn, returns, ...)
  if returns then return work(yield(DONE, export((fn(...))))) end
  fn(...)
  return work(yield(DONE))
end

local function new_worker()
  local worker = meter.create(work)
  workers[worker] = true
  return worker
end

local function explain(err)
  local metatable = debug.getmetatable(err)
  if metatable and rawget(metatable, "__tostring") then return tostring(err) end
  local message = type(err) == "table" and rawget(err, "message")
  return type(message) == "string" and message or "(error object is a " .. type(err) .. " value)"
end

local function failure(worker, err)
  local fatal = meter.is_fatal(err)
  if fatal then host.open_reserve() end
  local trace = frames.traceback(worker, 0, "")
  if not fatal and not meter.may_come_from_hook(err) then
    local _, closing_error = close(worker)
    fatal = meter.is_fatal(closing_error)
  end
  if not fatal and type(err) ~= "string" and type(err) ~= "number" then
    local outer_may_wait = may_wait
    may_wait = false
    local ok, signal, text = resume(new_worker(), explain, true, err)
    may_wait, fatal = outer_may_wait, not ok and meter.is_fatal(signal)
    err = ok and text or "(error object whose __tostring fails)"
  end
  if fatal then return "", STOPPED, meter.trace ~= "" and meter.trace or trace end
  return err .. "", FAILED, trace
end

local function finish(worker, outer_may_wait, ok, signal, value, status)
  may_wait = outer_may_wait
  if signal == DONE then
    idle = worker
    if status then return value, status end
    return value
  end
  if not ok then return failure(worker, signal) end
  last_suspended = last_suspended + 1
  suspended[last_suspended] = worker
  return last_suspended, WAITING
end

-- Replaces the numbers at the positions whose bits are set by their proxies.
local function with_proxies(mask, first, ...)
  if mask & 1 == 1 then first = proxies[first] or registry.new_proxy(first) end
  if mask < 2 then return first, ... end
  return first, with_proxies(mask >> 1, ...)
end

--- Calls a function that Python holds.
function calls.call(reference, how, first, ...)
  local worker, outer_may_wait = idle or new_worker(), may_wait
  local fn, returns = values[reference], how & RETURNS ~= 0
  idle, may_wait = nil, how & WAITS ~= 0
  local ok, signal, value, status
  if how & FIRST_HANDLE ~= 0 then first = proxies[first] or registry.new_proxy(first) end
  if how >= SECOND_HANDLE then
    local mask = how // SECOND_HANDLE
    ok, signal, value, status = resume(worker, fn, returns, first, with_proxies(mask, ...))
  elseif how & ALL_PACKED == 0 then
    ok, signal, value, status = resume(worker, fn, returns, first, ...)
  else
    ok, signal, value, status = resume(worker, fn, returns, decode(first))
  end
  if signal ~= DONE or returns then
    return finish(worker, outer_may_wait, ok, signal, value, status)
  end
  idle, may_wait = worker, outer_may_wait
end

--- Where a call failed, if the heap was too full even for `failure` to run.
function calls.last_trace()
  for worker in next, workers do
    local trace = coroutine.status(worker) == "dead" and frames.traceback(worker, 0, "") or ""
    if trace ~= "" then return trace end
  end
  return ""
end

--- Goes on with a call that was waiting.
function calls.resume(number, value, status)
  local worker, outer_may_wait = suspended[number], may_wait
  suspended[number], may_wait = nil, true
  return finish(worker, outer_may_wait, resume(worker, value, status))
end

--- Ends a call that was waiting, and closes its to-be-closed variables.
function calls.cancel(number)
  local worker = suspended[number]
  suspended[number] = nil
  local ok, err = close(worker)
  if ok then return nil end
  return failure(worker, err)
end

--- Turns what a host function returned into its Lua result, after waiting if it has to.
function calls.receive(value, status)
  while status == WAITING do
    if not (may_wait and isyieldable()) then
      host.refuse_wait()
      frames.raise(value .. (may_wait and host.cannot_yield or host.cannot_wait))
    end
    value, status = yield(WAIT)
  end
  if status == HANDLE then return proxies[value] or registry.new_proxy(value) end
  if status == PACKED then return (decode(value)) end
  if status == FAILED then frames.raise(value) end
  if status == FAILED_THERE then error(value, 0) end
  if status == STOPPED then meter.stop() end
  return value
end

local receive, invoke_packed = calls.receive, host.invoke_packed

-- Python's function for each member and count of scalars, at `member * 8 + count`.
local shortcuts = setmetatable({}, {
  __index = function(made, key)
    made[key] = host.shortcut(key // 8, key % 8)
    return made[key]
  end,
})

local asking

--- The coroutine that last handed the host a function or table, to find the line that did.
function calls.asking() return asking end

local SCALAR = { number = true, string = true, boolean = true, ["nil"] = true }

--- Calls member `member` of the game object `handle`.
function calls.ask(member, handle, by_reference, ...)
  local count, a, b, c, d = select("#", ...), ...
  local value, status
  if count == 0 or (SCALAR[type(a)] and (count == 1 or SCALAR[type(b)] and (count == 2
      or SCALAR[type(c)] and (count == 3 or count == 4 and SCALAR[type(d)])))) then
    local ok
    ok, value, status = pcall(shortcuts[member * 8 + count], handle, ...)
    if not ok then host.rethrow(value) end
  else
    asking = running()
    value, status = invoke_packed(member, handle, encode(pack(...), count, by_reference))
  end
  if status then return receive(value, status) end
  return value
end

return calls
