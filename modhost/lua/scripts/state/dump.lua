-- Writes a mod's values as the JSON of a dump. It reads tables raw, so none of the mod's code runs.

local host = require "host"
local iteration = require "stdlib.iteration"
local persistent = require "state.persistent"
local registry = require "bridge.registry"
local serialization = require "bridge.serialization"
local shapes = require "bridge.shapes"
local stored_views = require "bridge.stored_views"
local top_level = require "state.top_level"
local values = require "state.values"

local type, next, rawget, math_type = type, next, rawget, math.type
local find, format, gsub, concat = string.find, string.format, string.gsub, table.concat
local getinfo, getupvalue, upvalueid = debug.getinfo, debug.getupvalue, debug.upvalueid
local raw_getmetatable, handles = debug.getmetatable, registry.handles
local live, read_only, place_of = shapes.live, shapes.read_only, top_level.place_of

local SPILL_DEPTH, SHARED_TEXT = 24, 64 -- As in dumper.py.
local SPECIAL, ESCAPES = '[\0-\31"\\]', { ['"'] = '\\"', ["\\"] = "\\\\" }
for byte = 0, 31 do ESCAPES[string.char(byte)] = format("\\u%04x", byte) end

local function quoted(text)
  return '"' .. (find(text, SPECIAL) and gsub(text, SPECIAL, ESCAPES) or text) .. '"'
end

local function lost(what) return '{"$":"lost","what":"' .. what .. '"}' end

local function number_text(n)
  if math_type(n) == "integer" then return format("%d", n) end
  if n ~= n then return '{"$":"nan"}' end
  if n == math.huge or n == -math.huge then return n > 0 and '{"$":"inf"}' or '{"$":"-inf"}' end
  local text = gsub(format("%.17g", n), "[^0-9e+-]+", ".") -- The locale's point may be a comma.
  return find(text, "[.e]") and text or text .. ".0"
end

local function what_is_not_plain(value)
  if type(value) ~= "table" then return handles[value] and "a function" end
  if handles[value] then return "a game object" end
  if live[value] then return "a live view of a table, and not a copy" end
  if rawequal(value, stored_views.storage()) then return "mod.storage itself" end
  local metatable = raw_getmetatable(read_only[value] or value)
  local is_mods = metatable and not shapes.hidden[metatable] and not shapes.records[metatable]
  return (is_mods or values.pending[value]) and "a table with a metatable"
end

--- Returns how often each table, long string, function and variable is referred to, and the
--- tables that are data, which only a timer's own tables are not.
local function count_uses(roots, functions, places)
  local uses, is_data, pending, in_functions = {}, {}, {}, false

  local function visit(value)
    local kind = type(value)
    if kind == "table" then
      if handles[value] or live[value] then return end
    elseif not (kind == "string" and #value >= SHARED_TEXT or kind == "function" and in_functions) then
      return
    end
    uses[value] = (uses[value] or 0) + 1
    if uses[value] == 1 and kind ~= "string" then pending[#pending + 1] = value end
  end

  local function visit_members(value)
    if type(value) == "table" then
      is_data[value] = not in_functions
      for _, item in next, read_only[value] or value do visit(item) end
    elseif place_of(value) then
      for index = 1, getinfo(value, "u").nups do
        local id = upvalueid(value, index)
        uses[id] = (uses[id] or 0) + 1
        if uses[id] == 1 and not top_level.variable_names[id] then
          visit(select(2, getupvalue(value, index)))
          -- As a node of its own, one of awake's can begin anew by itself.
          if top_level.home_names[id] then uses[id] = 2 end
        end
      end
    end
  end

  local function drain()
    while pending[1] ~= nil do
      local value = table.remove(pending)
      local is_named = in_functions and type(value) == "table" and (top_level.value_names[value] or places[value])
      if not is_named then visit_members(value) end
    end
  end

  for _, root in next, roots do visit(root) end
  drain()
  in_functions = true
  for _, call in ipairs(functions) do visit(call.fn) end
  drain()
  return uses, is_data
end

--- Returns the JSON, and whether some table had a metatable that is not storable.
--- With `is_plain`, `storage` is another table, and what is not plain data in it is lost.
local function dump(storage, data, functions, is_plain)
  local owners, roots = {}, { storage }
  for handle, t in next, data do owners[#owners + 1], roots[#roots + 1] = handle, t end
  table.sort(owners)
  local places = functions[1] and persistent.places() or {}
  local uses, is_data = count_uses(roots, functions, places)
  local out, count, room, pieces = {}, 0, host.save_bytes, {}
  local references, queue, objects = { [storage] = '{"$":"storage"}' }, {}, {}
  local in_functions, has_unregistered = false, false

  local function write(text)
    count, room = count + 1, room - #text
    out[count] = text
    if count == 4096 then pieces[#pieces + 1], count = concat(out), 0 end
    if room < 0 then error("large", 0) end
  end

  local function write_shared(identity, depth, writer, ...)
    if not references[identity] and ((uses[identity] or 0) > 1 or depth >= SPILL_DEPTH) then
      references[identity] = '{"$":"ref","to":' .. #queue .. "}"
      queue[#queue + 1] = { writer, ... }
    end
    if references[identity] then return write(references[identity]) end
    return writer(depth, ...)
  end

  local put

  local function put_text(_, text) write(quoted(text)) end

  local function put_object(handle)
    objects[handle] = objects[handle] or host.describe_object(handle, in_functions)
    write(objects[handle])
  end

  local function put_list(depth, t, length)
    write("[")
    for i = 1, length do
      if i > 1 then write(",") end
      put(rawget(t, i), depth + 1)
    end
    write("]")
  end

  local function put_mapping(depth, t)
    local keys, size = iteration.ordered_keys(t)
    local is_object = rawget(t, "$") == nil and (size == 0 or type(keys[1]) == "string")
      and (size == 0 or type(keys[size]) == "string")
    write(is_object and "{" or '{"$":"mapping","items":[')
    for i = 1, size do
      local key = keys[i]
      if is_object then
        write((i > 1 and "," or "") .. quoted(key) .. ":")
        put(rawget(t, key), depth + 1)
      else
        local kind = type(key)
        write(i > 1 and ",[" or "[")
        if handles[key] or kind ~= "table" and kind ~= "function" and kind ~= "thread" then
          put(key, depth + 1)
          write(",")
          put(rawget(t, key), depth + 1)
        else
          write(lost("a key that is a " .. kind) .. ",null")
        end
        write("]")
      end
    end
    write(is_object and "}" or "]}")
  end

  local function put_table(depth, t)
    t = read_only[t] or t
    local metatable = raw_getmetatable(t)
    local class = values.class_names[metatable] or values.pending[t]
    if class and not rawequal(t, storage) then
      write('{"$":"instance","class":' .. quoted(class) .. ',"fields":')
      put_mapping(depth, t)
      return write("}")
    end
    if metatable and not shapes.hidden[metatable] and not shapes.records[metatable] then
      if in_functions then return write(lost("a table with a metatable (see mod:storable)")) end
      has_unregistered = true
    end
    local length = not rawequal(t, storage) and serialization.list_length(t)
    local names = shapes.hidden[metatable] and metatable.item_names
    if names then
      write('{"$":"tuple","names":' .. quoted(names) .. ',"items":')
      put_list(depth, t, metatable.__len())
      return write("}")
    end
    local tag = length and shapes.tag_of(t, length)
    if tag then
      write('{"$":"' .. shapes.TAG_NAMES[tag] .. '","items":')
      put_list(depth, t, length)
      return write("}")
    end
    if length then return put_list(depth, t, length) end
    return put_mapping(depth, t)
  end

  local function put_cell(depth, fn, index)
    local home, _, value = top_level.home_names[upvalueid(fn, index)], getupvalue(fn, index)
    write('{"$":"cell",')
    if home then
      local has_changed = not rawequal(value, top_level.homes[home].first)
      write('"home":' .. quoted(home) .. (has_changed and ',"changed":true,' or ","))
    end
    write('"value":')
    put(value, depth + 1)
    write("}")
  end

  local function put_function(depth, fn)
    local place = place_of(fn)
    if not place then return write(lost("a function that is not the mod's own")) end
    write('{"$":"function","file":' .. quoted(place.file) .. ',"index":' .. place.index .. ',"captures":{')
    for index = 1, getinfo(fn, "u").nups do
      local id = upvalueid(fn, index)
      write((index > 1 and "," or "") .. quoted((getupvalue(fn, index))) .. ":")
      if top_level.variable_names[id] then
        write('{"$":"variable","name":' .. quoted(top_level.variable_names[id]) .. "}")
      else
        write_shared(id, depth + 1, put_cell, fn, index)
      end
    end
    write("}}")
  end

  local function put_place(depth, place)
    local path = persistent.path_of(place)
    write('{"$":"persistent","path":')
    put_list(depth, path, #path)
    write("}")
  end

  function put(value, depth)
    local kind = type(value)
    if kind == "number" then return write(number_text(value)) end
    if kind == "string" then
      if #value < SHARED_TEXT then return write(quoted(value)) end
      return write_shared(value, 0, put_text, value)
    end
    if kind == "boolean" then return write(value and "true" or "false") end
    if value == nil then return write("null") end
    local what = is_plain and what_is_not_plain(value)
    if what then return write(lost(what)) end
    -- A table that storage has too counts as storage's.
    local place = in_functions and places[value]
    if place and not (place.parent and is_data[value]) then return put_place(depth, place) end
    if handles[value] then return put_object(handles[value]) end
    if live[value] then return put_object(handles[live[value].proxy]) end
    local name = in_functions and kind == "table" and not is_data[value] and top_level.value_names[value]
    if name and not top_level.is_own(value) then return write(lost("a library")) end
    if name then return write('{"$":"global","name":' .. quoted(name) .. "}") end
    if kind == "table" then return write_shared(value, depth, put_table, value) end
    if kind == "function" and in_functions then
      return write_shared(value, depth, put_function, value)
    end
    write(lost(kind == "thread" and "a coroutine" or "a " .. kind))
  end

  local function take(writer, ...)
    writer(...)
    pieces[#pieces + 1] = concat(out, "", 1, count)
    local text = concat(pieces)
    out, count, pieces = {}, 0, {}
    return text
  end

  local shared = {}
  local function drain()
    while queue[#shared + 1] do
      local job = queue[#shared + 1]
      shared[#shared + 1] = take(job[1], 0, job[2], job[3])
    end
  end

  local storage_text = take(put_table, 0, storage)
  local data_text = take(function()
    for i, handle in ipairs(owners) do
      write(i > 1 and ",[" or "[")
      put_object(handle)
      write(",")
      put(data[handle], 1)
      write("]")
    end
  end)
  drain()
  in_functions, objects = true, {}
  local functions_text = take(function()
    for i, call in ipairs(functions) do
      write((i > 1 and ',"' or '"') .. call.id .. '":')
      if call.fn then put(call.fn, 0) else write(lost("a function that is not the mod's own")) end
    end
  end)
  drain()
  return concat {
    '{"storage":', storage_text, ',"data":[', data_text, '],"functions":{', functions_text,
    '},"shared":[', concat(shared, ","), "]}",
  }, has_unregistered
end

return dump
