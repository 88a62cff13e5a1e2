-- The mod's global environment. It holds only what is listed here, and copies of the libraries.

local checks = require "checks"
local protected = require "protected"
local random = require "random"
local registry = require "registry"

local function copy(library, replacements)
  local result = {}
  for name, value in next, library do result[name] = value end
  for name, value in next, replacements or {} do result[name] = value end
  return result
end

local env = {
  _VERSION = _VERSION, assert = assert, error = error, getmetatable = getmetatable, next = next,
  pairs = pairs, rawequal = rawequal, rawget = rawget, rawlen = rawlen, rawset = rawset,
  select = select, tonumber = tonumber, tostring = tostring, type = type,
  pcall = protected.pcall, xpcall = protected.xpcall,
  coroutine = copy(protected.coroutine),
  math = copy(math, { random = random.random, randomseed = random.randomseed }),
  os = { time = os.time, clock = os.clock, date = os.date, difftime = os.difftime },
  string = copy(string),
  table = copy(table),
  utf8 = copy(utf8),
}
env._G = env
env.string.dump = nil
getmetatable("").__index = env.string

function env.ipairs(...)
  if registry.handles[...] then return pairs((...)) end
  if select("#", ...) == 0 then checks.bad_argument("ipairs", 1, "table expected, got no value") end
  return ipairs(...)
end

-- Lua marks a table for finalizing only if __gc is there when the metatable is set.
function env.setmetatable(...)
  local t, metatable = ...
  if type(t) ~= "table" then checks.bad_type("setmetatable", 1, "table", ...) end
  if type(metatable) ~= "table" and (metatable ~= nil or select("#", ...) < 2) then
    checks.bad_type("setmetatable", 2, "nil or table", ...)
  end
  local old = debug.getmetatable(t)
  if old and rawget(old, "__metatable") ~= nil then checks.fail("cannot change a protected metatable") end
  local finalizer = metatable and rawget(metatable, "__gc")
  if finalizer == nil then return setmetatable(t, metatable) end
  rawset(metatable, "__gc", nil)
  setmetatable(t, metatable)
  rawset(metatable, "__gc", finalizer)
  return t
end

return env
