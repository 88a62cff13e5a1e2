-- The numbers that identify values across the boundary. Python sees only these.

local registry = {
  proxies = setmetatable({}, { __mode = "v" }), -- Handle number -> the game object's proxy.
  handles = setmetatable({}, { __mode = "k" }), -- Proxy -> handle number.
  values = {}, -- Reference number -> a function or table that Python holds.
}

local proxies, values = registry.proxies, registry.values
local references, last_reference = {}, 0
local collected = {}

--- Returns the number by which Python holds a function or table.
function registry.reference(value)
  local number = references[value]
  if not number then
    number = last_reference + 1
    last_reference, references[value], values[number] = number, number, value
  end
  return number
end

--- The `__gc` of proxies. It only records the handle: Python must not be called from a collection.
function registry.on_collect(proxy)
  collected[#collected + 1] = registry.handles[proxy]
end

--- Forgets the references that Python has dropped, and returns the handles that Lua has dropped.
function registry.sweep(dropped, collect_first)
  if collect_first then collectgarbage() end
  for at = 1, #dropped, 8 do
    local number = string.unpack("<i8", dropped, at)
    if values[number] then references[values[number]], values[number] = nil, nil end
  end
  local numbers, gone = collected, {}
  collected = {}
  for _, number in ipairs(numbers) do
    if not proxies[number] then gone[#gone + 1] = string.pack("<i8", number) end
  end
  return table.concat(gone)
end

return registry
