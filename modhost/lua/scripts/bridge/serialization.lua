-- Encodes values as serialization.py does. It reads tables raw, so none of the mod's code runs.

local host = require "host"
local frames = require "frames"
local registry = require "bridge.registry"

local pack, unpack, byte, concat = string.pack, string.unpack, string.byte, table.concat
local type, next, rawget, rawlen, math_type = type, next, rawget, rawlen, math.type
local getinfo, getlocal = debug.getinfo, debug.getlocal
local handles, proxies, values = registry.handles, registry.proxies, registry.values

local serialization = { PLAIN_ONLY = {} } -- As `by_reference`: refuse what a save cannot hold.

local LONGEST_NAME = 100
local ONLY_PLAIN = ". Keep only booleans, numbers, strings, and tables with string or integer keys."

-- Which kind a table was in Python, where its contents are ambiguous.
local python_kind = setmetatable({}, { __mode = "k" })

local function is_list(t)
  local length, count = rawlen(t), 0
  if python_kind[t] == "mapping" or (length == 0 and python_kind[t] ~= "list") then return false end
  for key in next, t do
    if math_type(key) ~= "integer" or key < 1 or key > length then return false end
    count = count + 1
  end
  return count == length
end

local function pack_function(fn)
  local info, names = getinfo(fn, "Su"), {}
  for i = 1, info.nparams do names[i] = string.sub(getlocal(fn, i) or "?", 1, LONGEST_NAME) end
  if info.isvararg then names[#names + 1] = "..." end
  local location = frames.is_mod_code(info) and frames.location(info, info.linedefined)
  return pack("<c1i8s4s4", "F", registry.reference(fn), location or "", concat(names, ","))
end

--- Encodes the first `n` items of `list`. Tables at the positions in `by_reference` stay in Lua.
function serialization.encode(list, n, by_reference, room)
  local out, count, open = { pack("<c1I4", "l", n) }, 1, {}
  local plain_only = by_reference == serialization.PLAIN_ONLY
  room = room or host.value_bytes

  local function put(value, depth)
    local kind, piece = type(value), nil
    if kind == "number" then
      local is_integer = math_type(value) == "integer"
      piece = is_integer and pack("<c1i8", "i", value) or pack("<c1d", "d", value)
    elseif kind == "string" then
      if #value > room then frames.raise(host.too_large) end
      piece = pack("<c1s4", "s", value)
    elseif kind == "boolean" then
      piece, room = value and "t" or "f", room - 8 -- Python spends a pointer on it.
    elseif kind == "nil" then
      piece = "n"
    elseif plain_only and (kind ~= "table" or handles[value]) then
      frames.raise("it holds a " .. (kind == "table" and "game object" or kind) .. ONLY_PLAIN)
    elseif handles[value] then
      piece = pack("<c1i8", "h", handles[value])
    elseif kind == "function" then
      piece = pack_function(value)
    elseif kind ~= "table" then
      frames.raise("a coroutine cannot be passed to the game. Pass a function that resumes it.")
    elseif open[value] then
      frames.raise("a table that contains itself cannot be passed to the game. Break the cycle.")
    elseif depth > host.value_depth then
      frames.raise(host.too_deep)
    else
      count, open[value] = count + 1, true
      local header, size = count, 0
      if is_list(value) then
        size = rawlen(value)
        out[header] = pack("<c1I4", "l", size)
        for i = 1, size do put(rawget(value, i), depth + 1) end
      else
        out[header] = false
        for key, item in next, value do
          if plain_only and type(key) ~= "string" and math_type(key) ~= "integer" then
            frames.raise("it has a key that is a " .. (math_type(key) or type(key)) .. ONLY_PLAIN)
          end
          put(key, depth + 1)
          put(item, depth + 1)
          size = size + 1
        end
        out[header] = pack("<c1I4", "m", size)
      end
      open[value], room = nil, room - 16
    end
    if piece then count, out[count + 1], room = count + 1, piece, room - #piece end
    if room < 0 then frames.raise(host.too_large) end
  end

  for i = 1, n do
    local value = list[i]
    if by_reference and by_reference[i] and type(value) == "table" and not handles[value] then
      count, out[count + 1] = count + 1, pack("<c1i8", "O", registry.reference(value))
    else
      put(value, 1)
    end
  end
  return concat(out)
end

local NIL, TRUE, FALSE, INTEGER, FLOAT, STRING, LIST, MAPPING, HANDLE = byte("ntfidslmh", 1, -1)

local function take(bytes, at)
  local tag = byte(bytes, at)
  at = at + 1
  if tag == INTEGER then return unpack("<i8", bytes, at) end
  if tag == STRING then return unpack("<s4", bytes, at) end
  if tag == FLOAT then return unpack("<d", bytes, at) end
  if tag == NIL then return nil, at end
  if tag == TRUE or tag == FALSE then return tag == TRUE, at end
  if tag == LIST or tag == MAPPING then
    local t, size, key = {}, nil, nil
    size, at = unpack("<I4", bytes, at)
    for i = 1, size do
      if tag == LIST then key = i else key, at = take(bytes, at) end
      t[key], at = take(bytes, at)
    end
    if tag == LIST and size == 0 then python_kind[t] = "list" end
    if tag == MAPPING and t[1] ~= nil then python_kind[t] = "mapping" end
    return t, at
  end
  local number
  number, at = unpack("<i8", bytes, at)
  if tag == HANDLE then return proxies[number] or registry.new_proxy(number), at end
  return values[number], at
end

--- Returns the items of an encoded list.
function serialization.decode(bytes)
  return table.unpack((take(bytes, 1)), 1, (unpack("<I4", bytes, 2)))
end

return serialization
