-- Encodes values as serialization.py does. It reads tables raw, so none of the mod's code runs.

local host = require "host"
local frames = require "frames"
local registry = require "bridge.registry"
local shapes = require "bridge.shapes"
local views = require "bridge.views"

local pack, unpack, byte, concat = string.pack, string.unpack, string.byte, table.concat
local type, next, rawget, rawlen, math_type = type, next, rawget, rawlen, math.type
local getinfo, getlocal, raw_getmetatable = debug.getinfo, debug.getlocal, debug.getmetatable
local handles, proxies, values = registry.handles, registry.proxies, registry.values

local serialization = {
  SHARE_OBJECTS = {}, -- As `by_reference`, keeps each table with methods or a metatable in Lua.
}

local NONE = {}
local LONGEST_NAME = 100

local live, read_only, python_kind = shapes.live, shapes.read_only, shapes.kind
local BOX = {}

--- Returns a value that encodes as a reference to the table `t`.
function serialization.by_reference(t) return setmetatable({ t }, BOX) end

-- Returns the length of a table that encodes as a list.
local function list_length(t)
  local has_nils = shapes.length[t]
  local length, count = has_nils and shapes.length_of(t) or rawlen(t), 0
  if python_kind[t] == "mapping" or length == 0 and not (has_nils or python_kind[t]) then return end
  for key in next, t do
    if math_type(key) ~= "integer" or key < 1 or key > length then return end
    count = count + 1
  end
  return (has_nils or count == length) and length
end

serialization.list_length = list_length

local function has_methods(t)
  local metatable = raw_getmetatable(t)
  if metatable and not shapes.hidden[metatable] then return true end
  for key, value in next, t do
    if type(key) == "string" and type(value) == "function" then return true end
  end
end

local function pack_function(fn)
  local info, names = getinfo(fn, "Su"), {}
  for i = 1, info.nparams do names[i] = string.sub(getlocal(fn, i) or "?", 1, LONGEST_NAME) end
  if info.isvararg then names[#names + 1] = "..." end
  local location = frames.is_mod_code(info) and frames.location(info, info.linedefined)
  return pack("<c1i8s4", "F", registry.reference(fn), concat(names, ",") .. "@" .. (location or ""))
end

--- Encodes the first `n` items of `list`. Tables at the positions in `by_reference` stay in Lua.
--- Between mods, `tables` lists those that have crossed in the call so far, in either direction.
function serialization.encode(list, n, by_reference, tables)
  local out, count, open = { pack("<c1I4", "l", n) }, 1, {}
  local share = by_reference == serialization.SHARE_OBJECTS
  local room, numbers, sizes = host.value_bytes, NONE, NONE
  if tables then
    numbers, sizes = {}, {}
    for number = 1, #tables do numbers[tables[number]] = number end
  end

  local function put(value, depth, is_copy)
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
    elseif handles[value] then
      piece = pack("<c1i8", "h", handles[value])
    elseif kind == "function" then
      piece = pack_function(value)
    elseif kind ~= "table" then
      frames.raise("a coroutine cannot be passed to the game. Pass a function that resumes it.")
    elseif live[value] then
      piece = pack("<c1i8", "v", handles[live[value].proxy])
    elseif read_only[value] then
      local record = shapes.record_of(value)
      if record then count, out[count + 1] = count + 1, pack("<c1i8", "R", record.number) end
      return put(read_only[value], depth, true)
    elseif raw_getmetatable(value) == BOX then
      local t = value[1]
      if handles[t] or shapes.record_of(t) or live[t] and live[t].kind == "shared" then
        return put(t, depth)
      end
      piece = pack("<c1i8", "O", registry.reference(t))
    elseif share and not is_copy and has_methods(value) then
      piece = pack("<c1i8", "O", registry.reference(value))
    elseif numbers[value] then
      piece, room = pack("<c1i8", "B", numbers[value]), room - (sizes[value] or 0)
    elseif open[value] then
      frames.raise("a table that contains itself cannot be passed to the game. Break the cycle.")
    elseif depth > host.value_depth then
      frames.raise(host.too_deep)
    else
      local number, room_before = tables and not is_copy and #tables + 1, room
      if number then count, out[count + 1], tables[number] = count + 1, "T", value end
      count, open[value] = count + 1, true
      local header, size = count, list_length(value)
      if size then
        out[header] = (share and shapes.tag_of(value, size) or "") .. pack("<c1I4", "l", size)
        for i = 1, size do put(rawget(value, i), depth + 1) end
      else
        out[header], size = false, 0
        for _, key in ipairs(shapes.nil_keys[value] or NONE) do
          if rawget(value, key) == nil then
            put(key, depth + 1)
            put(nil)
            size = size + 1
          end
        end
        for key, item in next, value do
          put(key, depth + 1)
          put(item, depth + 1)
          size = size + 1
        end
        out[header] = pack("<c1I4", "m", size)
      end
      open[value], room = nil, room - 16
      if number then numbers[value], sizes[value] = number, room_before - room end
    end
    if piece then count, out[count + 1], room = count + 1, piece, room - #piece end
    if room < 0 then frames.raise(host.too_large) end
  end

  for i = 1, n do
    local value = list[i]
    local is_own = type(value) == "table" and not (handles[value] or live[value])
    if by_reference and by_reference[i] and is_own and not read_only[value] then
      count, out[count + 1] = count + 1, pack("<c1i8", "O", registry.reference(value))
    else
      put(value, 1)
    end
  end
  return concat(out)
end

local NIL, TRUE, FALSE, INTEGER, FLOAT, STRING, LIST, MAPPING, HANDLE = byte("ntfidslmh", 1, -1)
local READ_ONLY, COMPUTED, NAMED, VIEW, RECORD = byte("zcNVR", 1, -1)

local NUMBERED, AGAIN, TUPLE, SET, FROZEN_SET = byte("TBueE", 1, -1)

local take

local function take_table(bytes, at, tables, is_list)
  local t, size, key, value = {}, nil, nil, nil
  size, at = unpack("<I4", bytes, at)
  for i = 1, size do
    if is_list then key = i else key, at = take(bytes, at, tables) end
    value, at = take(bytes, at, tables)
    if value ~= nil then
      t[key] = value
    elseif is_list then
      shapes.with_length(t, size)
    else
      shapes.nil_keys[t] = shapes.nil_keys[t] or {}
      table.insert(shapes.nil_keys[t], key)
    end
  end
  if is_list and size == 0 then python_kind[t] = "list" end
  if not is_list and t[1] ~= nil then python_kind[t] = "mapping" end
  return t, at, size
end

function take(bytes, at, tables)
  local tag, value = byte(bytes, at), nil
  at = at + 1
  if tag == INTEGER then return unpack("<i8", bytes, at) end
  if tag == STRING then return unpack("<s4", bytes, at) end
  if tag == FLOAT then return unpack("<d", bytes, at) end
  if tag == NIL then return nil, at end
  if tag == TRUE or tag == FALSE then return tag == TRUE, at end
  if tag == LIST or tag == MAPPING then return take_table(bytes, at, tables, tag == LIST) end
  if tag == NUMBERED then
    local number = #tables + 1
    tables[number] = NONE
    tables[number], at = take(bytes, at, tables)
    return tables[number], at
  elseif tag == TUPLE or tag == SET or tag == FROZEN_SET then
    local size
    value, at, size = take(bytes, at, tables)
    return size and shapes.with_tag(value, size, string.char(tag)) or value, at
  elseif tag == READ_ONLY or tag == COMPUTED then
    value, at = take(bytes, at, tables)
    value = views.new_read_only(value)
    if tag == COMPUTED then views.computed[value] = true end
    return value, at
  elseif tag == NAMED then
    local names, size
    names, at = take(bytes, at)
    value, at, size = take(bytes, at, tables)
    return shapes.with_names(value, names), at, size
  end
  local number
  number, at = unpack("<i8", bytes, at)
  if tag == HANDLE then return proxies[number] or registry.new_proxy(number), at end
  if tag == AGAIN then return tables[number], at end
  if tag == RECORD then
    value, at = take(bytes, at, tables)
    return views.new_record(number, value), at
  elseif tag == VIEW then
    local kind, owner
    kind, at = take(bytes, at)
    value, at = take(bytes, at)
    owner, at = take(bytes, at)
    return views.new(number, kind, value, owner), at
  end
  return values[number], at
end

--- Returns an encoded list, and its length.
function serialization.decode_list(bytes, tables)
  local list, _, n = take(bytes, 1, tables)
  return list, n
end

--- Returns the items of an encoded list.
function serialization.decode(bytes)
  local list, _, n = take(bytes, 1)
  return table.unpack(list, 1, n)
end

return serialization
