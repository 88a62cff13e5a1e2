-- What `mod:data` and `mod:storable` act on.

local frames = require "frames"
local host = require "host"
local meter = require "meter"
local registry = require "bridge.registry"

local values = {
  data = {}, -- An object's handle number -> the mod's table for it.
  pinned = {}, -- Handle number -> the proxy of an object that nothing else can keep track of.
  metatables = {}, -- A storable name -> its metatable.
  class_names = {}, -- And back.
  pending = setmetatable({}, { __mode = "k" }), -- A loaded table -> a name not yet given.
}

local data, pinned = values.data, values.pinned
local FIRST_SWEEP = 64
local count, sweep_at = 0, FIRST_SWEEP

--- Drops the data of the objects that are gone.
function values.sweep()
  count = 0
  for handle in next, data do
    if host.is_gone(handle) then data[handle], pinned[handle] = nil, nil else count = count + 1 end
  end
  sweep_at = math.max(FIRST_SWEEP, 2 * count)
end

function values.set_data(object, t)
  local handle = registry.handles[object]
  data[handle], pinned[handle], count = t, host.needs_pin(handle) and object or nil, count + 1
  return t
end

function values.data_of(object)
  local handle = registry.handles[object]
  if data[handle] then return data[handle] end
  if not handle or host.is_gone(handle) then
    frames.raise("mod:data needs a game object that is not disposed, as in mod:data(enemy).")
  end
  if count >= sweep_at then values.sweep() end
  return values.set_data(object, {})
end

function values.add_class(name, metatable)
  if type(name) ~= "string" or type(metatable) ~= "table" or registry.handles[metatable] then
    frames.raise('mod:storable needs a name and a metatable, as in mod:storable("Pet", Pet).')
  end
  if not rawequal(values.metatables[name] or metatable, metatable) then
    frames.raise("another metatable is storable as '" .. name .. "'. Choose another name.")
  end
  values.metatables[name], values.class_names[metatable] = metatable, name
  for t, wanted in next, values.pending do
    if wanted == name then
      meter.set_metatable(t, metatable)
      values.pending[t] = nil
    end
  end
end

return values
