-- The host's operations for saving and restoring a mod. state.py is the other end.

local dump = require "state.dump"
local env = require "sandbox.environment"
local host = require "host"
local new_loader = require "state.load"
local persistent = require "state.persistent"
local registry = require "bridge.registry"
local serialization = require "bridge.serialization"
local stored_views = require "bridge.stored_views"
local top_level = require "state.top_level"
local values = require "state.values"

local saving = {}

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

function saving.dump(timers)
  local storage, functions = stored_views.storage(), {}
  if not storage then return nil, "type" end
  for at = 1, #timers, 16 do
    local id, reference = string.unpack("<i8i8", timers, at)
    functions[#functions + 1] = { id = id, fn = registry.values[reference] }
  end
  values.sweep()
  return dump_in_time(storage, values.data, functions)
end

function saving.dump_persistent()
  local root = persistent.root()
  if not root then return nil, "type" end
  return dump_in_time(root, {}, {}, true)
end

function saving.load_persistent(packed)
  local roots = serialization.decode(packed)
  persistent.set_root(new_loader(roots, {}, {}).load(roots.storage))
end

local loader, referents

--- Takes the objects that a dump refers to. Making their proxies needs the heap's limit.
function saving.take_referents(given) referents = given end

--- Gives the last load its objects again, before its functions are loaded.
function saving.prepare_functions(given, is_edited)
  for name, each in next, given do loader.referents[name] = each end
  loader.is_edited = is_edited
  loader.leave_alone(persistent.places()) -- Start-up may have added some.
end

function saving.load(packed)
  local storage = stored_views.storage() or stored_views.new_storage()
  loader = new_loader(serialization.decode(packed), referents, storage)
  loader.leave_alone(persistent.places())
  loader.load_values()
end

function saving.relink(packed) loader.roots = serialization.decode(packed) end

--- Returns the file and the bytecode of one of the mod's own functions.
function saving.code_of(reference) return top_level.code_of(registry.values[reference]) end

--- Returns each name that a dump may have and its kind, each ending in a zero byte.
function saving.top_level_names()
  local names = {}
  for kind, named in next, { value = top_level.values, variable = top_level.variables, home = top_level.homes } do
    for name in next, named do names[#names + 1] = name .. "\0" .. kind .. "\0" end
  end
  return table.concat(names)
end

local held

--- Returns a function that calls `fn` with the held value, and holds its result instead.
function saving.holding(fn)
  return function(is_given)
    local value = held
    held = nil
    if is_given then fn(value) else held = fn() end
    return held ~= nil or nil
  end
end

function saving.dump_held()
  local value = held
  held = nil
  return dump_in_time({ value = value }, {}, {})
end

function saving.load_held(packed)
  local roots = serialization.decode(packed)
  held = new_loader(roots, referents, {}).load(roots.value)
end

--- Returns a timer's function, or nil and why it cannot be loaded.
function saving.load_function(id, old)
  local ok, result = pcall(loader.load_function, id, old)
  return { fn = ok and result or nil, problem = not ok and tostring(result) or nil }
end

--- Returns an outline of each top-level variable that a timer's function uses.
function saving.top_level_reads(reference)
  local kept = persistent.places()
  kept[stored_views.storage() or kept] = true
  return top_level.reads(registry.values[reference], env, kept)
end

function saving.finish_load(put_back)
  for _, entry in ipairs(put_back and loader and loader.removed or {}) do
    if rawget(entry[1], entry[2]) == nil then rawset(entry[1], entry[2], entry[3]) end
  end
  if not put_back then loader, referents = nil, nil end
end

function saving.note_started()
  if not top_level.is_wanted then return end
  top_level.note_values(env, stored_views.storage() or {})
  top_level.note_callbacks()
end

return saving
