-- What a stopped call can see. The host calls each function like one of the mod's own.
--
-- A container is a list of slots, made when it is first opened. A slot has a name, a value and,
-- if that can be changed, a function `set`.

local env = require "sandbox.environment"
local inspect = require "inspect"
local iteration = require "stdlib.iteration"
local loading = require "sandbox.loading"
local meter = require "meter"
local program = require "program"
local registry = require "bridge.registry"
local shapes = require "bridge.shapes"
local stack = require "stack"
local stored_views = require "bridge.stored_views"
local top_level = require "state.top_level"

local find, sub, insert = string.find, string.sub, table.insert

local PAGE, LONGEST_TEXT = 500, 2000

local variables = { containers = {} }

local function add_container(frame, read)
  insert(variables.containers, { frame = frame, read = read })
  return #variables.containers
end

-- Scopes

local function locals_of(frame)
  local slots, places = {}, {}
  for index = 1, math.maxinteger do
    local name, value = debug.getlocal(frame.thread, frame.level, index)
    if not name then break end
    if sub(name, 1, 1) ~= "(" then
      places[name] = places[name] or #slots + 1 -- A later local hides an earlier one of its name.
      local function set(new) debug.setlocal(frame.thread, frame.level, index, new) end
      slots[places[name]] = { name = name, value = value, set = set }
    end
  end
  return slots
end

local function varargs_of(frame)
  local values = { n = 0 }
  while true do
    local name, value = debug.getlocal(frame.thread, frame.level, -values.n - 1)
    if not name then return values end
    values.n, values[values.n + 1] = values.n + 1, value
  end
end

local function upvalue(fn, index)
  local name, value = debug.getupvalue(fn, index)
  return { name = name, value = value, set = function(new) debug.setupvalue(fn, index, new) end }
end

local function upvalues_of(frame)
  local info, slots = debug.getinfo(frame.thread, frame.level, "fu"), {}
  for index = 1, info.nups do
    local slot = upvalue(info.func, index)
    if slot.name ~= "_ENV" then insert(slots, slot) end
  end
  return slots
end

-- Tables

local function label(key)
  local is_name = type(key) == "string" and find(key, "^[%a_][%w_]*$")
  return is_name and key or "[" .. inspect.brief(key, 1) .. "]"
end

local function item(holder, key, value)
  return { name = label(key), key = key, value = value, set = function(new) holder[key] = new end }
end

local function comes_first(a, b)
  local is_a_number, is_b_number = type(a.key) == "number", type(b.key) == "number"
  if is_a_number and is_b_number then return a.key < b.key end
  if is_a_number or is_b_number then return is_a_number end
  return a.name < b.name
end

local function fields_of(proxy)
  local slots = {}
  for _, name in ipairs(registry.fields_of(proxy)) do
    local ok, value = pcall(function() return proxy[name] end)
    if ok then insert(slots, item(proxy, name, value)) else meter.stop_if_fatal(value) end
  end
  local ok, problem = pcall(function()
    for key, value in pairs(proxy) do insert(slots, item(proxy, key, value)) end
  end)
  if not ok then meter.stop_if_fatal(problem) end -- Otherwise it is no collection.
  return slots
end

local function items_of(holder, is_hidden)
  if registry.handles[holder] then return fields_of(holder) end
  local slots, step, state, first = {}, next, holder, nil
  if shapes.live[holder] or shapes.read_only[holder] then step, state, first = iteration.pairs(holder) end
  for key, value in step, state, first do
    if not (is_hidden and is_hidden(key, value)) then insert(slots, item(holder, key, value)) end
  end
  table.sort(slots, comes_first)
  return slots
end

local function is_hosts_global(name, value)
  return rawequal(value, program.built_in[name]) or name == "\0" or name == "print" or name == "warn"
end

-- Code

local function find_slot(frame, name)
  for _, slots in ipairs { locals_of(frame), upvalues_of(frame) } do
    for _, slot in ipairs(slots) do
      if slot.name == name then return slot end
    end
  end
  local place = type(name) == "string" and top_level.variables[frame.file .. ":" .. name]
  return place and upvalue(place[1], place[2]) or item(env, name, env[name])
end

local function run(frame, code)
  local scope = setmetatable({}, {
    __index = function(_, name) return find_slot(frame, name).value end,
    __newindex = function(_, name, value) find_slot(frame, name).set(value) end,
  })
  local chunk, varargs = loading.compile_typed(code, "=debugger", scope), varargs_of(frame)
  return chunk(table.unpack(varargs, 1, varargs.n))
end

-- What Python gets: the parts of each `Variable`, with a zero byte after each.

local function row(name, text, kind, contents)
  return name .. "\0" .. text .. "\0" .. kind .. "\0" .. contents .. "\0"
end

local function text_of(value)
  return type(value) == "string" and inspect.quoted(value, LONGEST_TEXT) or inspect.brief(value, 1)
end

local function describe(frame, name, value)
  local kind = type(value)
  local contents = kind == "table" and add_container(frame, function() return items_of(value) end)
  return row(name, text_of(value), registry.handles[value] and "object" or kind, contents or 0)
end

local function slots_of(container)
  container.slots = container.slots or container.read(container.frame)
  return container.slots
end

function variables.scopes(number)
  local frame = stack.frames[number]
  local function scope(name, read) return row(name, "", "", add_container(frame, read)) end
  local function locals()
    local slots, varargs = locals_of(frame), varargs_of(frame)
    if varargs.n > 0 then insert(slots, { name = "...", value = table.move(varargs, 1, varargs.n, 1, {}) }) end
    return slots
  end
  return scope("Locals", locals)
    .. scope("Upvalues", upvalues_of)
    .. scope("Globals", function() return items_of(env, is_hosts_global) end)
    .. scope("Storage", function() return items_of(stored_views.storage() or {}) end)
end

function variables.list(number)
  local container, rows = variables.containers[number], {}
  if not container.is_page then container.slots = nil end -- Evaluating may have changed it.
  local slots, first = slots_of(container), container.first or 1
  for index = first, math.min(#slots, first + PAGE - 1) do
    insert(rows, describe(container.frame, slots[index].name, slots[index].value))
  end
  if #slots >= first + PAGE then
    local rest = { frame = container.frame, slots = slots, first = first + PAGE, is_page = true }
    insert(variables.containers, rest)
    insert(rows, row("(more)", #slots - rest.first + 1 .. " more", "", #variables.containers))
  end
  return table.concat(rows)
end

function variables.evaluate(number, code)
  local frame = stack.frames[number]
  local values, texts = table.pack(run(frame, code)), {}
  if values.n < 2 then return describe(frame, "", values[1]) end
  for index = 1, values.n do texts[index] = text_of(values[index]) end
  return row("", table.concat(texts, ", "), "values", 0)
end

function variables.assign(number, name, code)
  local container = variables.containers[number]
  for _, slot in ipairs(slots_of(container)) do
    if slot.name == name and slot.set then
      slot.value = run(container.frame, code)
      slot.set(slot.value)
      return describe(container.frame, name, slot.value)
    end
  end
  error("there is no '" .. name .. "' here that can be set.", 0)
end

return variables
