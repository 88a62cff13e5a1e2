-- Starting a mod and looking into it. The host calls each like one of the mod's own functions.

local env = require "sandbox.environment"
local host = require "host"
local loading = require "sandbox.loading"
local persistent = require "state.persistent"
local random = require "stdlib.random"
local registry = require "bridge.registry"
local stored_views = require "bridge.stored_views"
local top_level = require "state.top_level"
local ui = require "ui"
local values = require "state.values"

local program = {}

local NOT_GLOBAL = "this awake would never run, since the host does not read what the file "
  .. "returns. Make it global: function awake(mod)."

local mod

function program.prepare(proxy, has_timers, widget_kinds)
  mod, env.mod, top_level.is_wanted = proxy, proxy, has_timers
  rawset(mod, "data", function(_, object) return stored_views.note_data(values.data_of(object)) end)
  local name_function = mod.storable
  rawset(mod, "storable", function(_, name, named)
    if type(named) == "function" then name_function(mod, name, named) else values.add_class(name, named) end
    return named
  end)
  stored_views.attach(mod)
  persistent.attach(mod)
  rawset(mod, "ui", mod.ui)
  ui.attach(mod.ui, widget_kinds)
  rawset(mod, "random", function(first, ...)
    if first == mod then return random.random(...) end
    if first == nil then return random.random() end
    return random.random(first, ...)
  end)
  local log = mod.log
  rawset(mod, "log", function(self, value, ...)
    return log(self, type(value) == "table" and require("inspect").show(value) or value, ...)
  end)
  function env.print(...)
    local words = table.pack(...)
    for i = 1, words.n do words[i] = require("inspect").show(words[i]) end
    mod:log(table.concat(words, "\t"))
  end
  function env.warn(...) env.print(table.concat { ... }) end
end

--- Runs the entry file, and returns the reference of its globals.
function program.run(name, source)
  local returned = loading.run_entry(name, source, env)
  local awake = type(returned) == "table" and rawget(returned, "awake")
  if type(awake) == "function" and rawget(env, "awake") == nil then
    error(name .. ":" .. debug.getinfo(awake, "S").linedefined .. ": " .. NOT_GLOBAL, 0)
  end
  return registry.reference(env)
end

--- Returns the reference of a table through which another sandbox can use this run.
function program.inside()
  local data = setmetatable({}, { __index = function(_, object) return values.data_of(object) end })
  return registry.reference {
    storage = mod.storage, persistent = mod.persistent, data = data,
    globals = env, modules = env.package.loaded,
  }
end

--- Makes this sandbox use the storage, data, globals and modules in another's `inside`.
function program.follow(inside)
  require("follower").follow(inside)
  rawset(mod, "storage", inside.storage)
  persistent.set_root(inside.persistent)
  rawset(mod, "data", function(_, object) return inside.data[object] end)
  setmetatable(env, { __index = function(_, name) return inside.globals[name] end })
end

local built_in = {}
for name, value in next, env do built_in[name] = value end
program.built_in = built_in

local function bind(fn, object)
  if debug.getlocal(fn, 1) ~= "self" then return { fn } end
  return { fn, function(...) return fn(object, ...) end }
end

--- Returns a table's functions, inherited ones too, each with a bound form if it takes `self`.
function program.methods(object)
  local found, holder = {}, object
  for _ = 1, host.value_depth do
    for name, value in next, holder do
      local is_new = type(name) == "string" and type(value) == "function" and not found[name]
      if is_new and not (rawequal(holder, env) and value == built_in[name]) then
        found[name] = bind(value, object)
      end
    end
    local metatable = debug.getmetatable(holder)
    holder = metatable and rawget(metatable, "__index")
    if type(holder) ~= "table" then break end
  end
  return found
end

return program
