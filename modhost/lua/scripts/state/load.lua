-- Builds a mod's values from the nodes of a dump that the host has checked.
--
-- It reuses the tables that are there, since the mod may hold them in variables.

local host = require "host"
local meter = require "meter"
local persistent = require "state.persistent"
local registry = require "bridge.registry"
local shapes = require "bridge.shapes"
local top_level = require "state.top_level"
local values = require "state.values"

local type, next, rawget, rawset = type, next, rawget, rawset
local raw_getmetatable = debug.getmetatable

local NUMBERS = { inf = math.huge, ["-inf"] = -math.huge, nan = 0 / 0 }
local SEQUENCES = { tuple = true, set = true, frozenset = true, deque = true }
local MAPPINGS = { mapping = true, counter = true, defaultdict = true }
local TAGS = {}
for tag, name in next, shapes.TAG_NAMES do TAGS[name] = tag end
local MISFIT = "what was saved does not fit its function"

-- A variable is a closure that has it, and its index there.
local function new_variable(name)
  local value
  return { function() return value end, 1, name = name }
end

--- Returns a loader. `referents` has what each node of an object, `mod` or a handle stands for.
return function(roots, referents, storage)
  local loader = { removed = {}, roots = roots, referents = referents }
  local built, reused, unfilled = {}, { [storage] = true }, {}
  local build, build_any, captured_as

  local function is_variable(node)
    while type(node) == "table" and node["$"] == "ref" do node = loader.roots.shared[node.to + 1] end
    return type(node) == "table" and (node["$"] == "cell" or node["$"] == "variable")
  end

  local function is_reusable(old)
    return type(old) == "table" and not reused[old] and not registry.handles[old]
      and not shapes.live[old] and not shapes.read_only[old]
  end

  local function fill_table(target, node)
    local class, contents
    if node["$"] == "instance" then class, node = node.class, node.fields end
    local tag = node["$"]
    if MAPPINGS[tag] then
      contents = {}
      for _, pair in ipairs(node.items) do
        local key = build(pair[1])
        if key ~= nil and key == key then contents[key] = build(pair[2], rawget(target, key)) end
      end
      if contents[1] ~= nil then shapes.kind[contents] = "mapping" end
    else
      contents = tag and node.items or node
      local length = #contents
      for key, item in next, contents do
        if type(item) == "table" then
          contents[key] = build(item, not rawequal(target, contents) and rawget(target, key))
          if contents[key] == nil and length > 0 then shapes.with_length(contents, length) end
        end
      end
      if tag and type(node.names) == "string" then shapes.with_names(contents, node.names) end
      if TAGS[tag] then
        shapes.with_tag(contents, length, TAGS[tag])
        if length == 0 then shapes.kind[contents] = "list" end
      end
    end
    if rawequal(target, contents) then return end
    for key, item in next, target do
      if rawget(contents, key) == nil then
        loader.removed[#loader.removed + 1] = { target, key, item }
        rawset(target, key, nil)
      end
    end
    local metatable = raw_getmetatable(target)
    shapes.transfer(contents, target)
    values.pending[target] = not values.metatables[class] and class or nil
    if values.metatables[class] then
      meter.set_metatable(target, values.metatables[class])
    elseif metatable and not values.class_names[metatable] then
      local is_shape = shapes.hidden[metatable] and not rawequal(target, storage)
      if not is_shape then meter.set_metatable(target, metatable) end
    end
  end

  local function fill_function(fn, node, is_new)
    for index = 1, debug.getinfo(fn, "u").nups do
      local name = debug.getupvalue(fn, index)
      local capture = node.captures[name]
      if not is_variable(capture) then error(MISFIT, 0) end
      captured_as = name
      local variable = build_any(capture, not is_new and { fn, index })
      -- Under another name, what start-up keeps in a variable would be called as something else.
      if (variable.name or debug.getupvalue(variable[1], variable[2])) ~= name then error(MISFIT, 0) end
      debug.upvaluejoin(fn, index, variable[1], variable[2])
    end
  end

  local function fill_variable(variable, node)
    local _, old = debug.getupvalue(variable[1], variable[2])
    debug.setupvalue(variable[1], variable[2], (build(node.value, old)))
  end

  --- Returns the new run's variable that a saved one is, unless that would undo an edit.
  local function home_of(node)
    local home, saved = top_level.homes[node.home], node.value
    if not home or node.changed then return home end
    local tag = type(saved) == "table" and saved["$"]
    if tag == "object" or tag == "named" then saved = build(saved) end
    if tag == "global" then saved = top_level.values[saved.name] or saved end
    local is_table = type(home.first) == "table" and not registry.handles[home.first]
    return (is_table and not loader.is_edited or rawequal(saved, home.first)) and home
  end

  local function is_at(fn, node)
    local place = top_level.place_of(fn)
    return place and place.file == node.file and place.index == node.index
  end

  local at_top_level

  --- Returns the function that the new run has made already, if a saved one has no locals of its own.
  local function top_level_function(node)
    for _, capture in next, node.captures do
      if type(capture) ~= "table" or capture["$"] ~= "variable" then return nil end
    end
    if not at_top_level then
      at_top_level = {}
      for value in next, top_level.value_names do
        local place = top_level.place_of(value)
        if place then at_top_level[place.index .. " " .. place.file] = value end
      end
    end
    return at_top_level[node.index .. " " .. node.file]
  end

  --- Returns a node's value and, if that is still empty, the function that fills it.
  local function start(node, old)
    local tag = node["$"]
    if tag == nil or tag == "instance" or SEQUENCES[tag] or MAPPINGS[tag] then
      local target = is_reusable(old) and old or tag == nil and node or {}
      reused[target] = true
      return target, fill_table
    elseif tag == "cell" or tag == "variable" then
      local variable = top_level.variable(node.name) or top_level.homes[node.name]
      if tag == "cell" then variable = old or home_of(node) or new_variable(captured_as) end
      return variable or error(MISFIT, 0), tag == "cell" and fill_variable
    elseif tag == "function" then
      local made = top_level_function(node)
      if made then return made end
      if is_at(old, node) and not top_level.value_names[old] then return old, fill_function end
      local chunk = host.prototype(node.file, node.index) or error(MISFIT, 0)
      -- With no environment, or its first upvalue would be the host's own globals.
      return load(chunk, "=", "b", nil), function(fn) fill_function(fn, node, true) end
    elseif tag == "global" then
      local value = top_level.values[node.name] or error(MISFIT, 0)
      -- What is not the mod's own stays only where start-up has put it.
      return (rawequal(value, old) or top_level.is_own(value)) and value
        or error("it captured " .. node.name .. ", which is not the mod's own", 0)
    elseif tag == "persistent" then
      -- If its key is gone, the variable keeps the table that it has.
      return persistent.at(build(node.path)) or type(old) == "table" and old
        or error("it captured a part of mod.persistent that is no longer there", 0)
    elseif tag == "method" or tag == "partial" then
      error(MISFIT, 0)
    end
    if tag == "storage" then return storage end
    if tag == "bytes" or tag == "bytearray" then return node.text end
    return NUMBERS[tag] or referents[tag .. ":" .. (node.number or node.name or node.id or "")]
  end

  local function follow(number, old)
    if built[number] == nil then
      local node = loader.roots.shared[number + 1]
      if type(node) ~= "table" or node["$"] == "ref" then return build_any(node) end
      local value, fill = start(node, old)
      built[number], unfilled[#unfilled + 1] = value, fill and { fill, value, node } or nil
    end
    return built[number]
  end

  function build_any(node, old)
    if type(node) ~= "table" then return node end
    if node["$"] == "ref" then return follow(node.to, old) end
    local value, fill = start(node, old)
    if fill then fill(value, node) end
    return value
  end

  -- A variable is the loader's own, and an edited save must not hand one to the mod.
  function build(node, old)
    if is_variable(node) then error(MISFIT, 0) end
    return build_any(node, old)
  end

  function loader.load(node, old)
    local value = build(node, old)
    while unfilled[1] do
      local job = table.remove(unfilled)
      job[1](job[2], job[3])
    end
    return value
  end

  --- Loads nothing into the tables that are the keys of `tables`.
  function loader.leave_alone(tables)
    for t in next, tables do reused[t] = true end
  end

  function loader.load_values()
    unfilled[1] = { fill_table, storage, roots.storage or {} }
    loader.load()
    local old = {}
    for handle, t in next, values.data do
      old[handle], values.data[handle], values.pinned[handle] = t, nil, nil
    end
    for _, pair in ipairs(roots.data or {}) do
      local handle = registry.handles[loader.load(pair[1])]
      if handle then values.set_data(registry.proxies[handle], loader.load(pair[2], old[handle])) end
    end
  end

  function loader.load_function(id, old)
    unfilled = {}
    local fn = loader.load((loader.roots.functions or {})[id], old)
    return top_level.place_of(fn) and fn or error(MISFIT, 0)
  end

  return loader
end
