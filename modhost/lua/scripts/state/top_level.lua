-- What a mod's files define at their top level. A save names these, and the next run has its own.
--
-- Lua keeps a file's locals only in the closures that use them. So a file is given one more
-- statement, which makes a closure of them all.

local host = require "host"
local registry = require "bridge.registry"
local shapes = require "bridge.shapes"

local find, gmatch, sub, concat = string.find, string.gmatch, string.sub, table.concat
local getinfo, getupvalue, upvalueid = debug.getinfo, debug.getupvalue, debug.upvalueid

local top_level = {
  is_wanted = false, -- Without timers, only the entry file's locals are noted, for the console.
  variables = {}, -- "file:name" -> a closure that has the variable, and its index there.
  variable_names = {}, -- The variable's upvalue id -> "file:name".
  values = setmetatable({}, { __mode = "v" }), -- A value's names, with bars between -> the value.
  value_names = setmetatable({}, { __mode = "k" }),
  libraries = {}, -- The tables that the sandbox gives the mod, as a set.
  homes = {}, -- "file:name" -> a variable that start-up's callbacks have, such as one of awake's.
  home_names = {}, -- Its upvalue id -> that name.
}

local COLLECTOR, MOST_NAMES = "\0", 8
local MOST_ENTRIES = 200 -- Of one table in an outline. A larger one counts as that many.
local KEYWORDS = {}
for word in gmatch([[and break do else elseif end false for function goto if in local nil not or
  repeat return then true until while _ENV]], "[A-Z_a-z]+") do
  KEYWORDS[word] = true
end

-- Returns the name of the mod's file that a function is from, if it is from one.
local function file_of(fn)
  local source = type(fn) == "function" and getinfo(fn, "S").source or ""
  return sub(source, 1, 1) == "@" and sub(source, 2)
end

local any_globals

--- Returns a variable by its name. A module that this run has not required yet has the globals too.
function top_level.variable(name)
  return top_level.variables[name] or type(name) == "string" and find(name, ":_ENV$") and any_globals
end

local function note_variable(file, closure, index)
  local name = file .. ":" .. getupvalue(closure, index)
  top_level.variables[name] = { closure, index }
  if name == file .. ":_ENV" then any_globals = any_globals or top_level.variables[name] end
  top_level.variable_names[upvalueid(closure, index)] = name
end

local function declared_names(text)
  local names, seen = {}, {}
  for words in gmatch(text, "local[ \t\r\n]([A-Za-z0-9_,<> \t\r\n]*)") do
    for name in gmatch(words, "%f[A-Za-z0-9_][A-Za-z_][A-Za-z0-9_]*") do
      if not (KEYWORDS[name] or seen[name]) then names[#names + 1], seen[name] = name, true end
    end
  end
  return names
end

-- Where the statement can go: at the end, or else before the file's last `return`.
local function end_of(text, compile)
  if compile(text .. "\n;;") then return #text + 1 end
  for _, pattern in ipairs { "\n()return%f[^A-Za-z0-9_]", "%f[A-Za-z0-9_]()return%f[^A-Za-z0-9_]" } do
    local places = {}
    for place in gmatch(text, pattern) do places[#places + 1] = place end
    for i = #places, 1, -1 do
      local before = sub(text, 1, places[i] - 1)
      if compile(before .. ";;") and not compile(before .. ")") then return places[i] end
    end
  end
end

--- Returns a chunk for `text` that notes the file's locals when it ends, or nil.
function top_level.instrumented(file, text, env, compile, is_entry)
  local is_wanted = top_level.is_wanted or is_entry and find("\n" .. text, "\n *local ")
  local place = is_wanted and not find(text, "_ENV", 1, true) and end_of(text, compile)
  if not place then return nil end
  local statement = (place > #text and "\n" or "") .. ';_ENV["\\0"](function() return {_ENV,'
    .. concat(declared_names(text), ",") .. "} end);"
  local chunk = compile(sub(text, 1, place - 1) .. statement .. sub(text, place))

  local function collect(closure)
    for index = 1, getinfo(closure, "u").nups do note_variable(file, closure, index) end
  end

  return chunk and function(...)
    local outer = rawget(env, COLLECTOR)
    local _ <close> = setmetatable({}, { __close = function() rawset(env, COLLECTOR, outer) end })
    rawset(env, COLLECTOR, collect)
    return (chunk(...))
  end
end

--- Notes the variable in which a file's functions have the globals.
function top_level.note_globals(file, chunk)
  if top_level.is_wanted then note_variable(file, chunk, 1) end
end

--- Returns the file and the bytecode of a function, if it is from one of the mod's files.
function top_level.code_of(fn)
  local file = file_of(fn)
  if file then return file, string.dump(fn) end
end

local places, places_by_code = setmetatable({}, { __mode = "k" }), {}

--- Returns the file and the index there of a function that the mod's source defines.
function top_level.place_of(fn)
  if type(fn) == "function" and places[fn] == nil then
    local file, code = top_level.code_of(fn)
    if code and places_by_code[code] == nil then
      local index = host.index_of(file, code)
      places_by_code[code] = index and { file = file, index = index } or false
    end
    places[fn] = places_by_code[code] or false
  end
  return places[fn]
end

--- Returns whether the mod's source made a function or a table, rather than a library or a mod.
function top_level.is_own(value)
  if type(value) == "function" then return top_level.place_of(value) end
  return not (top_level.libraries[value] or shapes.live[value])
end

--- Names the globals, the top-level locals, the modules, and the members of all those.
function top_level.note_values(env, storage)
  local found, is_stored = {}, { [storage] = true }
  for _, value in next, storage do
    if type(value) == "table" then is_stored[value] = true end
  end

  local function note(name, value, depth)
    local kind = type(value)
    if kind ~= "table" and kind ~= "function" or is_stored[value] then return end
    if registry.handles[value] then return end
    found[value] = found[value] or {}
    table.insert(found[value], name)
    if kind == "table" and depth > 0 and (name == "_G" or not rawequal(value, env)) then
      for key, item in next, value do
        if type(key) == "string" and not find(key, "\0", 1, true) then note(name .. "." .. key, item, depth - 1) end
      end
    end
  end

  note("_G", env, 2)
  for name, place in next, top_level.variables do
    note(name, select(2, getupvalue(place[1], place[2])), 1)
  end
  for value, names in next, found do
    table.sort(names)
    -- With a bar at its end, the name of a value is never that of a variable too.
    local joined = concat(names, "|", 1, math.min(#names, MOST_NAMES)) .. "|"
    top_level.values[joined], top_level.value_names[value] = value, joined
  end
end

--- Names the variables and the objects that start-up has handed to the host, where no two are alike.
function top_level.note_callbacks()
  local homes, objects, seen, pending = {}, {}, {}, {}
  for _, value in next, registry.values do pending[#pending + 1] = value end
  while pending[1] do
    local value = table.remove(pending)
    if type(value) == "table" and not top_level.value_names[value] then
      local methods = {}
      for key, item in next, value do
        if type(key) == "string" and type(item) == "function" then methods[#methods + 1] = key end
      end
      table.sort(methods)
      local name = "the object with " .. concat(methods, ", ")
      objects[name] = objects[name] == nil and methods[1] and value or false
    elseif type(value) == "function" and not seen[value] then
      local file = file_of(value)
      seen[value] = true
      for index = 1, getinfo(value, "u").nups do
        local id, name, held = upvalueid(value, index), getupvalue(value, index)
        if file and not top_level.variable_names[id] and not seen[id] then
          name, seen[id] = file .. ":" .. name, true
          homes[name] = homes[name] == nil and { value, index, first = held }
        end
        if file_of(held) then pending[#pending + 1] = held end
      end
    end
  end
  for name, home in next, homes do
    if home then top_level.homes[name], top_level.home_names[upvalueid(home[1], home[2])] = home, name end
  end
  for name, object in next, objects do
    if object then top_level.values[name], top_level.value_names[object] = object, name end
  end
end

local function brief(value)
  local kind = type(value)
  if kind == "string" then return string.format("%q", sub(value, 1, 64)) end
  return (kind == "number" or kind == "boolean") and tostring(value) or kind
end

local function outline(value)
  if type(value) ~= "table" or registry.handles[value] or shapes.live[value] then
    return brief(value)
  end
  local entries = {}
  for key, item in next, value do
    entries[#entries + 1] = brief(key) .. "=" .. brief(item)
    if #entries > MOST_ENTRIES then return "large" end
  end
  table.sort(entries)
  return concat(entries, ",")
end

-- Whether compiled code has this string among its constants.
local function mentions(code, name)
  return #name < 40 and find(code, "\4" .. string.char(0x81 + #name) .. name, 1, true)
end

--- Outlines the variables that a function shares with the top level, but for the set `kept`.
--- Returns each name and its outline, each ending in a zero byte.
function top_level.reads(fn, env, kept)
  local reads, seen, pending = {}, { [fn] = true }, { fn }

  local function note(name, value, is_shared)
    if type(value) == "function" then
      if not seen[value] then seen[value], pending[#pending + 1] = true, value end
    elseif is_shared and not kept[value] then
      reads[#reads + 1] = name .. "\0" .. outline(value) .. "\0"
    end
  end

  for _, each in ipairs(pending) do
    for index = 1, file_of(each) and getinfo(each, "u").nups or 0 do
      local name, value = getupvalue(each, index)
      if rawequal(value, env) then
        local code = string.dump(each, true)
        for key, item in next, env do
          if type(key) == "string" and mentions(code, key) then note(key, item, true) end
        end
      else
        local is_variable = top_level.variable_names[upvalueid(each, index)]
        note(name, value, is_variable or top_level.value_names[value])
      end
    end
  end
  return concat(reads)
end

return top_level
