-- `require` in a test that outlives its mod's restarts.
--
-- A module that the mod has loaded is the mod's own, whichever run is the newest. A second copy
-- of it would have other variables, and its timers would be lost.

local env = require "sandbox.environment"

local follower = {}

local own_require, stand_ins, inside = env.require, {}, nil

local function stand_in(name)
  local module = {}
  local function current() return inside.globals.require(name) end
  local function resolved(value) return rawequal(value, module) and current() or value end

  local function forward(find)
    return function(...)
      if select("#", ...) == 0 then return find()() end
      return find()(resolved((...)), select(2, ...))
    end
  end

  if type(current()) == "function" then return forward(current) end
  return setmetatable(module, {
    __index = function(_, key)
      local value = current()[key]
      return type(value) == "function" and forward(function() return current()[key] end) or value
    end,
    __newindex = function(_, key, value) current()[key] = value end,
    __call = function(_, ...) return current()(...) end,
    __len = function() return #current() end,
    __pairs = function() return env.pairs(current()) end,
  })
end

local function require_from_mod(name)
  local loaded = type(name) == "string" and not env.package.loaded[name] and inside.modules[name]
  if type(loaded) ~= "table" and type(loaded) ~= "function" then
    return loaded or own_require(name)
  end
  stand_ins[name] = stand_ins[name] or stand_in(name)
  return stand_ins[name]
end

function follower.follow(newest) inside, env.require = newest, require_from_mod end

return follower
