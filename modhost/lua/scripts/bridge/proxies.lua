-- Game objects as Lua sees them: empty tables whose metatable is made from the exposed members.

local host = require "host"
local calls = require "bridge.calls"
local frames = require "frames"
local registry = require "bridge.registry"
local serialization = require "bridge.serialization"

local invoke, handles, proxies = calls.invoke, registry.handles, registry.proxies
local type, tostring = type, tostring

local metatables = {}

local OPERATORS = {
  add = "+", sub = "-", mul = "*", div = "/", idiv = "//", mod = "%", pow = "^", unm = "-",
  band = "&", bor = "|", bxor = "~", shl = "<<", shr = ">>", eq = "==", lt = "<", le = "<=",
}

local function method(class, name, member, by_reference)
  return function(self, ...)
    local handle = handles[self]
    if not handle then
      frames.raise("'" .. name .. "' is a method of " .. class.subject
        .. ". Call it with a colon, as in " .. class.variable .. ":" .. name .. "(...).")
    end
    return invoke(member, handle, by_reference, ...)
  end
end

local function new_metatable(offset, description)
  local class = serialization.decode(description)
  for _, members in ipairs { class.methods, class.getters, class.setters, class.special,
    class.operators } do
    for name, member in next, members do members[name] = member + offset end
  end
  local methods, getters, setters, special = {}, class.getters, class.setters, class.special
  for name, member in next, class.methods do
    methods[name] = method(class, name, member, class.by_reference[name])
  end
  local metatable = { __name = class.noun, __metatable = class.noun, __gc = registry.on_collect }

  function metatable.__index(proxy, key)
    local found = methods[key]
    if found then return found end
    local getter = getters[key]
    if getter then return invoke(getter, handles[proxy]) end
    return invoke(special.index, handles[proxy], nil, key)
  end

  function metatable.__newindex(proxy, key, value)
    local setter = setters[key]
    if setter then return invoke(setter, handles[proxy], nil, value) end
    return invoke(special.newindex, handles[proxy], nil, key, value)
  end

  function metatable.__tostring(proxy) return invoke(special.tostring, handles[proxy]) end
  function metatable.__len(proxy) return invoke(special.len, handles[proxy]) end
  function metatable.__pairs(proxy) return ipairs(invoke(special.items, handles[proxy])) end
  function metatable.__concat(a, b) return tostring(a) .. tostring(b) end
  for name, symbol in next, OPERATORS do
    local own, reflected = class.operators[name], class.operators["r" .. name]
    if own or reflected then
      metatable["__" .. name] = function(a, b)
        if own and debug.getmetatable(a) == metatable then
          if name == "unm" then return invoke(own, handles[a]) end
          return invoke(own, handles[a], nil, b)
        elseif reflected and debug.getmetatable(b) == metatable then
          return invoke(reflected, handles[b], nil, a)
        end
        if name == "eq" then return false end
        frames.raise(class.subject .. " cannot be on this side of '" .. symbol .. "'.")
      end
    end
  end
  if special.call then
    function metatable.__call(proxy, ...) return invoke(special.call, handles[proxy], nil, ...) end
  else
    function metatable.__call()
      frames.raise(class.subject .. " is not a function. To loop over a collection, write: "
        .. "for _, each in ipairs(collection) do.")
    end
  end
  return metatable
end

local function new_function(handle, member)
  -- A function has no __gc, so it holds a table that has one.
  local sentinel = setmetatable({}, { __gc = registry.on_collect })
  handles[sentinel] = handle
  return function(...) return invoke(member, handles[sentinel], nil, ...) end
end

function registry.new_proxy(handle)
  local class = host.register_proxy(handle)
  local proxy
  if class < 0 then
    proxy = new_function(handle, -class)
  else
    metatables[class] = metatables[class] or new_metatable(host.describe_class(class))
    proxy = setmetatable({}, metatables[class])
  end
  proxies[handle], handles[proxy] = proxy, handle
  return proxy
end
