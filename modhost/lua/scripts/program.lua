-- The host's operations on a running mod. Each is called like one of the mod's own functions.

local env = require "sandbox.environment"
local host = require "host"
local loading = require "sandbox.loading"
local random = require "stdlib.random"
local registry = require "bridge.registry"
local stored_views = require "bridge.stored_views"
local serialization = require "bridge.serialization"

local encode = serialization.encode

local program = {}

local NOT_GLOBAL = "this awake would never run, since the host does not read what the file "
  .. "returns. Make it global: function awake(mod)."

local mod

function program.prepare(proxy)
  mod, env.mod = proxy, proxy
  stored_views.attach(mod)
  rawset(mod, "random", function(first, ...)
    if first == mod then return random.random(...) end
    if first == nil then return random.random() end
    return random.random(first, ...)
  end)
  function env.print(...)
    local words = table.pack(...)
    for i = 1, words.n do words[i] = tostring(words[i]) end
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

-- Encodes each key as a table with just that key, or as its name and why it cannot be stored.
local function encode_by_key(storage, is_late)
  local pieces, room = {}, host.value_bytes
  for key, value in next, storage do
    local ok, piece = pcall(encode, { { [key] = value } }, 1, serialization.PLAIN_ONLY, room)
    if is_late() then return false end
    if ok then
      room = room - #piece
    else
      local has_name = type(key) == "string" or type(key) == "number"
      piece = encode({ has_name and string.sub(key, 1, 200) or type(key), piece }, 2)
    end
    pieces[#pieces + 1] = piece
  end
  return string.pack("<c1I4", "l", #pieces) .. table.concat(pieces)
end

--- Returns the storage as bytes, nil if it is not a table, and false if reading it takes too long.
--- A stopped mod's is read too, so this has its own deadline.
function program.read_storage()
  local storage, deadline = rawget(mod, "storage"), os.clock() + host.tick_seconds
  if type(storage) ~= "table" then return nil end
  local late, reader = false, coroutine.create(encode_by_key)
  debug.sethook(reader, function()
    late = os.clock() > deadline
    if late then error("late") end
  end, "", 1000)
  local ok, bytes = coroutine.resume(reader, storage, function() return late end)
  return ok and bytes
end

local function refill(target, contents, refilled)
  local is_plain = type(target) == "table" and not registry.handles[target]
  if not is_plain or type(contents) ~= "table" or refilled[target] then return contents end
  refilled[target] = true
  for key in next, target do
    if contents[key] == nil then rawset(target, key, nil) end
  end
  for key, value in next, contents do
    rawset(target, key, refill(rawget(target, key), value, refilled))
  end
  return target
end

--- Replaces the storage's contents. Its tables stay, as the mod may hold them in locals.
function program.write_storage(contents)
  rawset(mod, "storage", refill(rawget(mod, "storage"), contents, {}))
end

return program
