-- Game objects as Lua sees them: empty tables whose metatable is made from the exposed members.

local host = require "host"
local calls = require "bridge.calls"
local frames = require "frames"
local registry = require "bridge.registry"
local wire = require "bridge.serialization"

local ask, handles, proxies = calls.ask, registry.handles, registry.proxies
local type, tostring = type, tostring

local metatables = {}

local function method(class, name, member, by_reference)
  return function(self, ...)
    local handle = handles[self]
    if not handle then
      frames.raise("'" .. name .. "' is a method of " .. class.subject
        .. ". Call it with a colon, as in " .. class.variable .. ":" .. name .. "(...).")
    end
    return ask(member, handle, by_reference, ...)
  end
end

local function new_metatable(offset, description)
  local class = wire.decode(description)
  for _, members in ipairs { class.methods, class.getters, class.setters, class.special } do
    for name, member in next, members do members[name] = member + offset end
  end
  local methods, getters, setters, special = {}, class.getters, class.setters, class.special
  for name, member in next, class.methods do
    methods[name] = method(class, name, member, class.by_reference[name])
  end
  local metatable = { __name = class.noun, __metatable = class.noun }
  metatable.__gc = registry.note_collected

  function metatable.__index(proxy, key)
    local found = methods[key]
    if found then return found end
    local getter = getters[key]
    if getter then return ask(getter, handles[proxy]) end
    return ask(special.index, handles[proxy], nil, key)
  end

  function metatable.__newindex(proxy, key, value)
    local setter = setters[key]
    if setter then return ask(setter, handles[proxy], nil, value) end
    return ask(special.newindex, handles[proxy], nil, key, value)
  end

  function metatable.__tostring(proxy) return ask(special.tostring, handles[proxy]) end
  function metatable.__len(proxy) return ask(special.len, handles[proxy]) end
  function metatable.__pairs(proxy) return ipairs(ask(special.items, handles[proxy])) end
  function metatable.__concat(a, b) return tostring(a) .. tostring(b) end
  if special.call then
    function metatable.__call(proxy, ...) return ask(special.call, handles[proxy], nil, ...) end
  else
    function metatable.__call()
      frames.raise(class.subject .. " is no function. To loop over a collection, write: "
        .. "for _, each in ipairs(collection) do.")
    end
  end
  return metatable
end

local function new_function(handle, member)
  -- A function has no __gc, so it holds a table that has.
  local keeper = setmetatable({}, { __gc = registry.note_collected })
  handles[keeper] = handle
  return function(...) return ask(member, handles[keeper], nil, ...) end
end

function registry.new_proxy(handle)
  local class = host.adopt(handle)
  local proxy
  if class < 0 then
    proxy = new_function(handle, -class)
  else
    metatables[class] = metatables[class] or new_metatable(host.describe(class))
    proxy = setmetatable({}, metatables[class])
  end
  proxies[handle], handles[proxy] = proxy, handle
  return proxy
end
