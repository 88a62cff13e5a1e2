-- Game objects as Lua sees them: empty tables whose metatable is made from the exposed members.

local host = require "host" -- Made in lua/vm.py.
local calls = require "bridge.calls"
local frames = require "frames"
local registry = require "bridge.registry"
local serialization = require "bridge.serialization"

local invoke, handles, proxies = calls.invoke, registry.handles, registry.proxies
local type, tostring = type, tostring

local metatables = {} -- Class number -> metatable.
local classes = {} -- Metatable -> what Python says of the class, and its `number`.
local getmetatable = debug.getmetatable

local OPERATORS = {
  add = "+", sub = "-", mul = "*", div = "/", idiv = "//", mod = "%", pow = "^", unm = "-",
  band = "&", bor = "|", bxor = "~", bnot = "~", shl = "<<", shr = ">>", lt = "<", le = "<=",
}

local refresh

local function operator_of(value, name)
  local metatable = getmetatable(value)
  local class = classes[metatable]
  if class and not class.operators[name] then refresh(class.number) end
  return class and classes[metatable].operators[name]
end

-- The metamethods that all classes share.
local operators = {}
for name, symbol in next, OPERATORS do
  local event, reflected, is_unary = "__" .. name, "r" .. name, name == "unm" or name == "bnot"
  operators[event] = function(a, b)
    local member = operator_of(a, name)
    if member and is_unary then return invoke(member, handles[a]) end
    if member then return invoke(member, handles[a], nil, b) end
    member = operator_of(b, reflected)
    if member then return invoke(member, handles[b], nil, a) end
    local left, other = classes[getmetatable(a)], type(b) == "table" and getmetatable(b)
    if other and not classes[other] and rawget(other, event) then
      return rawget(other, event)(a, b) -- A class that the mod wrote.
    end
    frames.raise((left or classes[other]).subject .. " does not support '" .. symbol .. "'"
      .. (left and "." or " on its left."))
  end
end

-- Whether a table is a game object or holds only scalars. Any other may be unable to cross.
local function is_comparable(value)
  for key, item in next, value do
    if not (calls.SCALAR[type(key)] and calls.SCALAR[type(item)]) then return false end
  end
  return next(value) ~= nil or handles[value] ~= nil
end

local function equals(a, b)
  local class = classes[getmetatable(a)]
  if not (class and class.operators.eq) then a, b, class = b, a, classes[getmetatable(b)] end
  return type(b) == "table" and is_comparable(b) and invoke(class.operators.eq, handles[a], nil, b)
end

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

local function fill_metatable(metatable, number, offset, description)
  local class = serialization.decode(description)
  for _, members in ipairs { class.methods, class.getters, class.setters, class.special,
    class.operators } do
    for name, member in next, members do members[name] = member + offset end
  end
  local methods, getters, setters, special = {}, class.getters, class.setters, class.special
  for name, member in next, class.methods do
    local by_reference = class.shares_objects and serialization.SHARE_OBJECTS
    methods[name] = method(class, name, member, by_reference or class.by_reference[name])
  end
  for alias, name in next, class.aliases do
    methods[alias], getters[alias], setters[alias] = methods[name], getters[name], setters[name]
  end
  class.number, classes[metatable] = number, class
  metatable.__name, metatable.__metatable = class.noun, class.noun
  local may_be_item = class.has_items

  local function index(proxy, key)
    if not may_be_item and type(key) == "string" and refresh(number) then return proxy[key] end
    return invoke(special.index, handles[proxy], nil, key)
  end

  local function newindex(proxy, key, value)
    local setter = setters[key]
    if setter then return invoke(setter, handles[proxy], nil, value) end
    if not may_be_item and refresh(number) then return metatable.__newindex(proxy, key, value) end
    return invoke(special.newindex, handles[proxy], nil, key, value)
  end

  metatable.__index, metatable.__newindex = calls.accessors(methods, getters, setters, index, newindex)
  function metatable.__tostring(proxy) return invoke(special.tostring, handles[proxy]) end
  function metatable.__len(proxy) return invoke(special.len, handles[proxy]) end
  function metatable.__pairs(proxy) return ipairs(invoke(special.items, handles[proxy])) end
  function metatable.__concat(a, b) return tostring(a) .. tostring(b) end
  metatable.__eq = class.operators.eq and equals
  if special.call then
    function metatable.__call(proxy, ...) return invoke(special.call, handles[proxy], nil, ...) end
  else
    function metatable.__call()
      frames.raise(class.subject .. " is not a function. To loop over a collection, write: "
        .. "for _, each in ipairs(collection) do.")
    end
  end
end

--- Describes a class again if `expose_type` has been called since, and returns whether it has.
function refresh(number)
  local metatable = metatables[number]
  local offset, description = host.describe_class(number, metatable ~= nil)
  if not offset then return false end
  if not metatable then
    metatable = { __gc = registry.on_collect }
    for event, operator in next, operators do metatable[event] = operator end
  end
  fill_metatable(metatable, number, offset, description)
  metatables[number] = metatable
  return true
end

--- Returns the names of a game object's fields, sorted.
function registry.fields_of(proxy)
  local names, class = {}, classes[getmetatable(proxy)]
  for name in next, class.getters do
    if name ~= "disposed" and not class.aliases[name] then names[#names + 1] = name end
  end
  table.sort(names)
  return names
end

local MOD_FUNCTION_CLASS <const> = -2 -- As in calls.py, where a Python function's is -1.

local function new_function(handle, class)
  -- A function has no __gc, so it holds a table that has one.
  local sentinel = setmetatable({}, { __gc = registry.on_collect })
  handles[sentinel] = handle
  if class == MOD_FUNCTION_CLASS then
    return function(...) return calls.call_mod(handles[sentinel], ...) end
  end
  return function(...) return invoke(1, handles[sentinel], nil, ...) end
end

function registry.new_proxy(handle)
  local class = host.register_proxy(handle)
  local proxy
  if class < 0 then
    proxy = new_function(handle, class)
  else
    if not metatables[class] then refresh(class) end
    proxy = setmetatable({}, metatables[class])
  end
  proxies[handle], handles[proxy] = proxy, handle
  return proxy
end
