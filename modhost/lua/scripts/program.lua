-- The host's operations on a running mod. Each is called like one of the mod's own functions.

local env = require "sandbox.environment"
local host = require "host"
local loading = require "sandbox.loading"
local random = require "stdlib.random"
local registry = require "bridge.registry"
local stored_views = require "bridge.stored_views"
local serialization = require "bridge.serialization"
local dump = require "state.dump"
local new_loader = require "state.load"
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
  return registry.reference { storage = mod.storage, data = data, globals = env }
end

--- Makes this sandbox use the storage, data and globals in another's `inside`.
function program.follow(inside)
  rawset(mod, "storage", inside.storage)
  rawset(mod, "data", function(_, object) return inside.data[object] end)
  setmetatable(env, { __index = function(_, name) return inside.globals[name] end })
end

local built_in = {}
for name, value in next, env do built_in[name] = value end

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

--- Returns the dump's JSON and whether it lost a metatable, or else nil and why there is none.
--- A stopped mod's values are read too, so this has its own deadline.
local function dump_in_time(...)
  local reader, deadline = coroutine.create(dump), os.clock() + host.lifecycle_seconds
  debug.sethook(reader, function()
    if os.clock() > deadline then error("late", 0) end
  end, "", 100000)
  local ok, text, has_unregistered = coroutine.resume(reader, ...)
  if ok then return text, has_unregistered end
  return nil, text
end

function program.dump(timers)
  local storage, functions = rawget(mod, "storage"), {}
  if type(storage) ~= "table" or registry.handles[storage] then return nil, "type" end
  for at = 1, #timers, 16 do
    local id, reference = string.unpack("<i8i8", timers, at)
    functions[#functions + 1] = { id = id, fn = registry.values[reference] }
  end
  values.sweep()
  return dump_in_time(storage, values.data, functions)
end

local loader, referents

--- Takes the objects that a dump refers to. Making their proxies needs the heap's limit.
function program.take_referents(given, is_new, is_edited)
  if is_new then referents = given return end
  for name, each in next, given do loader.referents[name] = each end
  loader.is_edited = is_edited
end

function program.load(packed)
  local storage = rawget(mod, "storage")
  if type(storage) ~= "table" or registry.handles[storage] then stored_views.attach(mod) end
  loader = new_loader(serialization.decode(packed), referents, rawget(mod, "storage"))
  loader.load_values()
end

function program.relink(packed) loader.roots = serialization.decode(packed) end

--- Returns the file and the bytecode of one of the mod's own functions.
function program.code_of(reference) return top_level.code_of(registry.values[reference]) end

--- Returns each name that a dump may have and its kind, each ending in a zero byte.
function program.top_level_names()
  local names = {}
  for kind, named in next, { value = top_level.values, variable = top_level.variables, home = top_level.homes } do
    for name in next, named do names[#names + 1] = name .. "\0" .. kind .. "\0" end
  end
  return table.concat(names)
end

local held

--- Returns a function that calls `fn` with the held value, and holds its result instead.
function program.holding(fn)
  return function(is_given)
    local value = held
    held = nil
    if is_given then fn(value) else held = fn() end
    return held ~= nil or nil
  end
end

function program.dump_held()
  local value = held
  held = nil
  return dump_in_time({ value = value }, {}, {})
end

function program.load_held(packed)
  local roots = serialization.decode(packed)
  held = new_loader(roots, referents, {}).load(roots.value)
end

--- Returns a timer's function, or nil and why it cannot be loaded.
function program.load_function(id, old)
  local ok, result = pcall(loader.load_function, id, old)
  return { fn = ok and result or nil, problem = not ok and tostring(result) or nil }
end

--- Returns an outline of each top-level variable that a timer's function uses.
function program.top_level_reads(reference)
  return top_level.reads(registry.values[reference], env, rawget(mod, "storage"))
end

function program.finish_load(put_back)
  for _, entry in ipairs(put_back and loader and loader.removed or {}) do
    if rawget(entry[1], entry[2]) == nil then rawset(entry[1], entry[2], entry[3]) end
  end
  if not put_back then loader, referents = nil, nil end
end

function program.note_started()
  local storage = rawget(mod, "storage")
  if not top_level.is_wanted then return end
  top_level.note_values(env, type(storage) == "table" and storage or {})
  top_level.note_callbacks()
end

return program
