-- Calls in both directions: `call` runs a mod's function for the host, in a metered coroutine, and
-- `invoke` calls a member of a game object for the mod.
--
-- A coroutine that fails keeps its stack, which has the line number even when the heap is full and
-- Lua calls no message handler. One that finishes is reused for the next call.

local host = require "host"
local changes = require "bridge.changes"
local frames = require "frames"
local meter = require "meter"
local registry = require "bridge.registry"
local serialization = require "bridge.serialization"
local stored_views = require "bridge.stored_views"
local views = require "bridge.views"

local resume, yield, close = coroutine.resume, coroutine.yield, coroutine.close
local isyieldable, running = coroutine.isyieldable, coroutine.running
local type, error, select, pcall, pack = type, error, select, pcall, table.pack
local proxies, handles, values = registry.proxies, registry.handles, registry.values
local decode, encode = serialization.decode, serialization.encode
local decode_list, SHARE_OBJECTS = serialization.decode_list, serialization.SHARE_OBJECTS

-- `Status` in flags.py. A result with no status is a scalar.
local PACKED, HANDLE, FAILED, WAITING, STOPPED, FAILED_WITH_LINE, SEVERAL = 1, 2, 3, 4, 5, 6, 7
local CHANGED <const> = 8
-- `CallFlags` in flags.py.
local WAITS <const> = 1
local RETURNS <const> = 2
local ALL_PACKED <const> = 4
local EXPORTS <const> = 8
local SHOWN <const> = 16
local FIRST_HANDLE <const> = 32
local SECOND_HANDLE <const> = 64
local THIRD_HANDLE <const> = 128

local USE_SPAWN = "Move it into mod:spawn(function() ... end)."

local calls = {
  WAIT = {}, -- Yielded up to the host, through any of the mod's own coroutines.
  workers = setmetatable({}, { __mode = "k" }), -- "export" while one runs for a caller, or true.
  on_failure = nil, -- A debugger's, for a coroutine that has failed and still has its stack.
}

local WAIT, DONE, workers = calls.WAIT, {}, calls.workers
local idle, may_wait = nil, false
local suspended, last_suspended = {}, 0

local function one_result(value)
  if stored_views.search_at_end then stored_views.finish() end
  local kind = type(value)
  if kind == "table" or kind == "function" or kind == "thread" then
    return encode({ value }, 1), PACKED
  end
  return value
end

local function shown_result(value)
  return one_result(type(value) == "table" and require("inspect").show(value) or value)
end

local SCALAR = { number = true, string = true, boolean = true, ["nil"] = true }
calls.SCALAR = SCALAR

-- Returns the function that encodes an export's results, and what it has changed in `tables`.
local function export_results(worker, tables)
  local snapshot = changes.snapshot(tables)
  workers[worker] = "export"
  return function(...)
    workers[worker] = true
    if stored_views.search_at_end then stored_views.finish() end
    local count = select("#", ...)
    local reply = { count, ... }
    local n = changes.collect(reply, count + 1, tables, snapshot)
    if n <= 2 and SCALAR[type(reply[2])] then return reply[2] end
    return encode(reply, n, SHARE_OBJECTS, tables), CHANGED
  end
end

local RESULTS = { [RETURNS] = one_result, [RETURNS | SHOWN] = shown_result }

local function work(fn, results, ...)
  if results then return work(yield(DONE, results(fn(...)))) end
  fn(...)
  if stored_views.search_at_end then stored_views.finish() end
  return work(yield(DONE))
end

local function new_worker()
  local worker = meter.create(work)
  workers[worker] = true
  return worker
end

local function error_text(err)
  local metatable = debug.getmetatable(err)
  if metatable and rawget(metatable, "__tostring") then return tostring(err) end
  local message = type(err) == "table" and rawget(err, "message")
  return type(message) == "string" and message or "(error object is a " .. type(err) .. " value)"
end

local function trace_with_locals(worker)
  return frames.traceback(worker, 0, "", require("inspect").brief)
end

local function failure(worker, err)
  local fatal = meter.is_fatal(err)
  if fatal then host.open_reserve() end
  local trace = frames.traceback(worker, 0, "")
  if not fatal then
    if calls.on_failure then calls.on_failure(worker, err) end
    -- With too little room for the locals, the plain trace serves.
    local ok, fuller = pcall(trace_with_locals, worker)
    trace = ok and fuller or trace
  end
  if not fatal and not meter.may_come_from_hook(err) then
    local _, closing_error = close(worker)
    fatal = meter.is_fatal(closing_error)
  end
  if not fatal and type(err) ~= "string" and type(err) ~= "number" then
    local outer_may_wait, describer = may_wait, new_worker()
    may_wait = false
    local ok, signal, text = resume(describer, error_text, one_result, err)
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

local record_types = views.record_types

-- Replaces the arguments from `position` on, a type's number and its fields, with that record.
local function with_record(position, first, ...)
  if position == 1 then return record_types[first].new(...) end
  return first, with_record(position - 1, ...)
end

local function call(reference, flags, first, second, ...)
  local worker, outer_may_wait = idle or new_worker(), may_wait
  local fn, returns, tables = values[reference], RESULTS[flags & (RETURNS | SHOWN)], nil
  if returns and flags & EXPORTS ~= 0 then
    tables = {}
    if flags & ALL_PACKED ~= 0 then first, second = decode_list(first, tables) end
    returns = export_results(worker, tables)
  end
  idle, may_wait = nil, flags & WAITS ~= 0
  local ok, signal, value, status
  if flags & FIRST_HANDLE ~= 0 then first = proxies[first] or registry.new_proxy(first) end
  if flags & SECOND_HANDLE ~= 0 then second = proxies[second] or registry.new_proxy(second) end
  if flags >= THIRD_HANDLE then
    local mask = flags // THIRD_HANDLE
    ok, signal, value, status = resume(worker, fn, returns, first, second, with_proxies(mask, ...))
  elseif flags & ALL_PACKED == 0 then
    ok, signal, value, status = resume(worker, fn, returns, first, second, ...)
  elseif tables then
    ok, signal, value, status = resume(worker, fn, returns, table.unpack(first, 1, second))
  else
    ok, signal, value, status = resume(worker, fn, returns, decode(first))
  end
  if signal ~= DONE or returns then
    return finish(worker, outer_may_wait, ok, signal, value, status)
  end
  idle, may_wait = worker, outer_may_wait
end

--- Calls a function that Python holds, with at least two arguments or with packed ones.
calls.call = call

--- Like `call`, with a record as the last argument, which is at `position`.
function calls.call_with_record(position, reference, flags, a, b, c, ...)
  if position == 1 then return call(reference, flags, record_types[a].new(b, c, ...)) end
  if position == 2 then return call(reference, flags, a, record_types[b].new(c, ...)) end
  if position == 3 then return call(reference, flags, a, b, record_types[c].new(...)) end
  return call(reference, flags, a, b, c, with_record(position - 3, ...))
end

--- Returns where a call failed, if the heap was too full even for `failure` to run.
function calls.last_trace()
  for worker in next, workers do
    local trace = coroutine.status(worker) == "dead" and frames.traceback(worker, 0, "") or ""
    if trace ~= "" then return trace end
  end
  return ""
end

--- Resumes a call that was waiting.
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
function calls.receive(value, status, tables)
  while status == WAITING do
    if not (may_wait and isyieldable()) then
      host.cancel_wait()
      local caller = may_wait and "a callback of a library function" or "awake, keep and sync hooks"
      frames.raise(value .. " has to wait, which " .. caller .. " cannot. " .. USE_SPAWN)
    end
    if stored_views.search_at_end then stored_views.finish() end
    value, status = yield(WAIT)
  end
  if status == HANDLE then return proxies[value] or registry.new_proxy(value) end
  if status == PACKED then return (decode(value)) end
  if status == SEVERAL then return decode(value) end
  if status == CHANGED then
    local reply, n = decode_list(value, tables)
    return changes.apply(reply, n, tables)
  end
  if status == FAILED then frames.raise(value) end
  if status == FAILED_WITH_LINE then error(value, 0) end
  if status == STOPPED then meter.stop() end
  return value
end

local receive, invoke_packed = calls.receive, host.invoke_packed

-- Python's function for each member and count of scalars, at `member * 8 + count`.
local fast_methods = setmetatable({}, {
  __index = function(made, key)
    made[key] = host.fast_method(key // 8, key % 8)
    return made[key]
  end,
})

local calling_thread

local function line_in(thread)
  local info = thread and frames.at(thread, 1, "Sl")
  return info and frames.location(info, info.currentline) or ""
end

--- Returns the mod's line that last called a member of a game object.
function calls.calling_line() return line_in(calling_thread) end

function calls.waiting_worker(number) return suspended[number] end

--- Returns the mod's line at which a call is waiting.
function calls.waiting_line(number) return line_in(suspended[number]) end

--- Returns a class's `__index` and `__newindex`. They are `invoke` for the usual cases, a field
--- that is read or is given a number, and pass any other on.
function calls.accessors(methods, getters, setters, other_index, other_newindex)
  local function index(proxy, key)
    local member = getters[key]
    if not member then return methods[key] or other_index(proxy, key) end
    calling_thread = running()
    if stored_views.are_possible then stored_views.copy() end
    local ok, value, status = pcall(fast_methods[member * 8], handles[proxy])
    if status then return receive(value, status) end
    if ok then return value end
    host.rethrow(value)
  end

  local function newindex(proxy, key, number)
    local member = setters[key]
    if not member or type(number) ~= "number" then return other_newindex(proxy, key, number) end
    calling_thread = running()
    if stored_views.are_possible then stored_views.copy() end
    local ok, value, status = pcall(fast_methods[member * 8 + 1], handles[proxy], number)
    if not ok then host.rethrow(value) end
    if status then receive(value, status) end
  end

  return index, newindex
end

--- Calls member `member` of the game object `handle`.
function calls.invoke(member, handle, by_reference, ...)
  local count, a, b, c, d = select("#", ...), ...
  local value, status
  calling_thread = running()
  if stored_views.are_possible then stored_views.copy() end
  if count == 0 or (SCALAR[type(a)] and (count == 1 or SCALAR[type(b)] and (count == 2
      or SCALAR[type(c)] and (count == 3 or count == 4 and SCALAR[type(d)])))) then
    local ok
    ok, value, status = pcall(fast_methods[member * 8 + count], handle, ...)
    if not ok then host.rethrow(value) end
  else
    value, status = invoke_packed(member, handle, encode(pack(...), count, by_reference))
  end
  if status then return receive(value, status) end
  return value
end

--- Calls another mod's function.
function calls.call_mod(handle, ...)
  calling_thread = running()
  if stored_views.are_possible then stored_views.copy() end
  local tables = {}
  local packed = encode({ ... }, select("#", ...), SHARE_OBJECTS, tables)
  local value, status = host.call_mod(handle, packed)
  if status then return receive(value, status, tables) end
  return value
end

return calls
