-- The mod's global environment. It holds only what is listed here, and copies of the libraries.

local checks = require "stdlib.checks"
local frames = require "frames"
local iteration = require "stdlib.iteration"
local loading = require "sandbox.loading"
local locale = require "stdlib.locale"
local meter = require "meter"
local protected = require "sandbox.protected"
local random = require "stdlib.random"
local shapes = require "bridge.shapes"
local sorting = require "stdlib.sorting"
local strings = require "stdlib.strings"
local tables = require "stdlib.tables"

local type, rawget, rawset = type, rawget, rawset
local raw_getmetatable, raw_setmetatable = debug.getmetatable, debug.setmetatable

local function copy(library, replacements)
  local result = {}
  for name, value in next, library do
    result[name] = replacements and replacements[name] or value
  end
  return result
end

local env = {
  _VERSION = _VERSION, assert = assert, error = error, getmetatable = getmetatable,
  next = iteration.next, rawequal = rawequal,
  select = select, tonumber = tonumber, tostring = tostring, type = type,
  ipairs = iteration.ipairs, pairs = iteration.pairs,
  pcall = protected.pcall, xpcall = protected.xpcall,
  coroutine = copy(protected.coroutine),
  debug = {},
  math = copy(math, random),
  os = { time = os.time, clock = os.clock, date = os.date, difftime = os.difftime },
  string = copy(string, strings),
  table = copy(table, tables),
  utf8 = copy(utf8),
}
env._G = env
for name, fn in next, locale.globals do env[name] = fn end
for name, fn in next, locale.string do env.string[name] = fn end

-- For libraries that inspect `io` as they load. It writes to the log and opens nothing, and is not
-- a global, so that a library which checks `if io` behaves as on a Lua without files.
local output = {}
function output.flush() return output end
function output.write(_, ...)
  local text = table.concat { ... }
  env.mod:log(string.sub(text, -1) == "\n" and string.sub(text, 1, -2) or text)
  return output
end
local io = { stdout = output, stderr = output, flush = output.flush }
function io.write(...) return output:write(...) end
function io.type(value) return rawequal(value, output) and "file" or nil end
function io.open() return nil, "a mod cannot open files. Use mod:read or mod.storage." end

env.string.dump = nil
env.table.sort = sorting.sort
env.load = loading.new_load(env)
env.require, env.package = loading.new_require(env, {
  "_G", "coroutine", "debug", "math", "os", "string", "table", "utf8",
})
env.package.loaded.io = io
getmetatable("").__index = env.string

function env.setmetatable(...)
  local t, metatable = ...
  if type(t) ~= "table" then checks.bad_type("setmetatable", 1, "table", ...) end
  if type(metatable) ~= "table" and (metatable ~= nil or select("#", ...) < 2) then
    checks.bad_type("setmetatable", 2, "nil or table", ...)
  end
  local old = raw_getmetatable(t)
  if old and rawget(old, "__metatable") ~= nil and not shapes.hidden[old] then
    checks.fail("cannot change a protected metatable")
  end
  if metatable and rawget(metatable, "__gc") ~= nil then return meter.set_metatable(t, metatable) end
  return raw_setmetatable(t, metatable)
end

-- A view is an empty table, and libraries use the raw functions on whatever they are given.
local live, read_only = shapes.live, shapes.read_only

function env.rawget(...)
  local t, key = ...
  if type(t) ~= "table" then checks.bad_type("rawget", 1, "table", ...) end
  if key == nil then checks.any("rawget", 2, ...) end
  if live[t] then return t[key] end
  return (rawget(read_only[t] or t, key))
end

function env.rawlen(...)
  local t = ...
  if type(t) ~= "table" and type(t) ~= "string" then
    checks.bad_type("rawlen", 1, "table or string", ...)
  end
  return live[t] and #t or rawlen(read_only[t] or t)
end

function env.rawset(...)
  local t, key, value = ...
  if type(t) ~= "table" then checks.bad_type("rawset", 1, "table", ...) end
  if value == nil then
    checks.any("rawset", 2, ...)
    checks.any("rawset", 3, ...)
  end
  if key == nil or key ~= key then error("table index is " .. (key and "NaN" or "nil"), 0) end
  if live[t] or read_only[t] then t[key] = value else rawset(t, key, value) end
  return t
end

-- The budget relies on the collector, so the options that would stop or retune it do nothing.
local IGNORED_OPTIONS = {
  stop = 0, restart = 0, setpause = 200, setstepmul = 100,
  incremental = "incremental", generational = "incremental",
}

function env.collectgarbage(...)
  local option = checks.optional(checks.string, "collect", "collectgarbage", 1, ...)
  if option == "count" or option == "isrunning" then return collectgarbage(option) end
  if option ~= "collect" and option ~= "step" then
    return IGNORED_OPTIONS[option]
      or checks.bad_argument("collectgarbage", 1, "invalid option '" .. option .. "'")
  end
  local result = collectgarbage(option)
  meter.charge(0)
  return result
end

function env.debug.getinfo(...)
  return frames.at(coroutine.running(), checks.integer("debug.getinfo", 1, ...), "Sln")
end

function env.debug.traceback(...)
  local thread, message, level = ...
  if type(thread) ~= "thread" then thread, message, level = coroutine.running(), ... end
  if message ~= nil and type(message) ~= "string" and type(message) ~= "number" then
    return message
  end
  local own_frame = thread == coroutine.running() and 1 or 0
  local trace = frames.traceback(thread, (math.tointeger(level) or own_frame) - own_frame, "\t")
  return (message and message .. "\n" or "") .. "stack traceback:\n" .. trace
end

return env
