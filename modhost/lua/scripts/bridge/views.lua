-- The tables that stand for Python's containers: live views, and read-only copies.
--
-- Each is empty, so that every read and write reaches its metatable. views.py is the other end.

local host = require "host"
local frames = require "frames"
local shapes = require "bridge.shapes"
local stored_views = require "bridge.stored_views"

local live, read_only = shapes.live, shapes.read_only
local type, next, rawset, raw_setmetatable = type, next, rawset, debug.setmetatable

local views = {}

local LIVE = { __name = "table", __metatable = false }
local READ_ONLY = { __name = "table", __metatable = false }

local shared = setmetatable({}, { __mode = "kv" }) -- Another mod's table is one table here too.
local adopted = setmetatable({}, { __mode = "k" }) -- The views that were the mod's own tables.

--- Returns the state of a live view. One that the mod has just stored becomes a plain table
--- instead, and so does a table of the mod's own whose field is gone.
local function state_of(view)
  if stored_views.are_possible then stored_views.copy(view) end
  local state = live[view]
  if adopted[view] and state and state.proxy:is_stale() then
    local contents = state.proxy:as_value()
    live[view], adopted[view] = nil, nil
    shapes.transfer(contents, view)
  end
  return live[view]
end

-- A view that is only moved keeps its container, so Python is given the view itself.
local function as_item(value)
  local state = live[value]
  return state and state.proxy or value
end

-- A table that was written into a view becomes a view itself, so that later changes to it land.
local function adopt(t, view)
  local state = live[view]
  if not state or debug.getmetatable(t) or stored_views.is_stored(t) then return end
  for _, item in next, t do
    if type(item) == "function" then return end -- It may be a metatable, which Lua reads raw.
  end
  for key, item in next, t do
    if type(item) == "table" then adopt(item, state.proxy:get(key)) end
    t[key] = nil
  end
  live[t], adopted[t] = state, true
  raw_setmetatable(t, LIVE)
end

local function adopt_item(state, key, value)
  if type(value) == "table" and state.owner then adopt(value, state.proxy:get(key)) end
end

function LIVE.__index(view, key)
  local state = state_of(view)
  if not state then return view[key] end
  return state.proxy:get(key)
end

function LIVE.__newindex(view, key, value)
  local state = state_of(view)
  if not state then return rawset(view, key, value) end
  if state.proxy:set(key, as_item(value)) then stored_views.settle_at_end(state.proxy) end
  adopt_item(state, key, value)
end

function LIVE.__len(view)
  local state = state_of(view)
  return state and state.proxy:length() or #view
end

function LIVE.__eq(a, b) return live[a] and live[b] and live[a].identity == live[b].identity end

function LIVE.__tostring(view)
  local state = live[view]
  return state.kind == "shared" and state.proxy:operate("tostring") or "table: view"
end

function LIVE.__call(view, ...)
  local state = live[view]
  if state.kind ~= "shared" then frames.raise("attempt to use 'call' on a table") end
  return state.proxy:operate("as_function")(...)
end

-- Another mod's table keeps the operators of its own metatable.
for name, symbol in next, {
  add = "+", sub = "-", mul = "*", div = "/", mod = "%", pow = "^", idiv = "//",
  unm = "-", concat = "..", lt = "<", le = "<=",
} do
  LIVE["__" .. name] = function(a, ...)
    local state = live[a] or live[(...)]
    if state.kind ~= "shared" then frames.raise("attempt to use '" .. symbol .. "' on a table") end
    return state.proxy:operate(name, a, ...)
  end
end

function READ_ONLY.__index(t, key) return read_only[t][key] end
function READ_ONLY.__len(t) return #read_only[t] end

function READ_ONLY.__newindex(t, key, value)
  stored_views.copy(t)
  if not read_only[t] then return rawset(t, key, value) end
  local record = shapes.record_of(t)
  if record then
    frames.raise("'" .. tostring(key) .. "' of " .. record.subject .. " is read-only.")
  end
  frames.raise("this table is read-only. Change a copy of it, or assign a new table to its field.")
end

function READ_ONLY.__eq(a, b)
  local record = shapes.record_of(a)
  if not record or record ~= shapes.record_of(b) then return false end
  for _, name in ipairs(record.names) do
    if a[name] ~= b[name] then return false end
  end
  return true
end

function READ_ONLY.__tostring(t)
  local record = shapes.record_of(t)
  return record and record.noun or "table: read-only"
end

--- Returns a live view. `owner` is the game object whose field it is in, if any.
function views.new(identity, kind, proxy, owner)
  local view = shared[proxy] or raw_setmetatable({}, LIVE)
  if kind == "shared" then shared[proxy] = view end
  live[view] = { identity = identity, kind = kind, proxy = proxy, owner = owner }
  stored_views.note_view()
  return view
end

function views.new_read_only(contents)
  local t = raw_setmetatable({}, READ_ONLY)
  read_only[t] = contents
  return t
end

--- The read-only lists that a property made for one read, which may therefore be sorted.
views.computed = setmetatable({}, { __mode = "k" })

-- Returns a function from a record's flattened fields to the record. A table that is written out
-- whole is made several times faster than one that is filled by a loop.
local function constructor(record, is_word, words)
  local parameters, items = {}, {}
  for i, name in ipairs(record.names) do
    parameters[i] = "a" .. i
    items[i] = string.format(is_word[name] and "[%q] = words[a%d]" or "[%q] = a%d", name, i)
  end
  local source = "local setmetatable, record, READ_ONLY, read_only, words = ... return function("
    .. table.concat(parameters, ",") .. ") local t = setmetatable({}, READ_ONLY) read_only[t] = "
    .. "setmetatable({" .. table.concat(items, ",") .. "}, record) return t end"
  return assert(load(source, "=?", "t", {}))(raw_setmetatable, record, READ_ONLY, read_only, words)
end

local record_types = setmetatable({}, {
  __index = function(types, number)
    local noun, subject, fields, all_words = string.unpack("zzzz", host.describe_record(number))
    local record = { number = number, noun = noun, subject = subject, names = {} }
    local is_word, words = {}, {}
    for name, kind in string.gmatch(fields, "([^,]+)=([^,]*)") do
      record.names[#record.names + 1], record.names[name], is_word[name] = name, true, kind ~= ""
    end
    for word in string.gmatch(all_words, "[^,]+") do words[#words + 1] = word end
    function record.__index(_, key)
      if record.names[key] == true then return nil end
      frames.raise(subject .. " has no member '" .. tostring(key) .. "'. It has: "
        .. table.concat(record.names, ", ") .. ".")
    end
    record.new = constructor(record, is_word, words)
    types[number], shapes.records[record] = record, true
    return record
  end,
})

views.record_types = record_types

--- Returns a record from the number of its type and the list of its fields.
function views.new_record(number, values)
  local record, contents = record_types[number], {}
  for i, name in ipairs(record.names) do contents[name] = values[i] end
  return views.new_read_only(raw_setmetatable(contents, record))
end

--- `next` for a view. A mapping's keys are listed when a walk over it begins.
function views.next(view, previous)
  local state = state_of(view)
  if not state then return next(view, previous) end
  local proxy = state.proxy
  if state.kind == "list" then
    local index = previous == nil and 0 or math.type(previous) and math.tointeger(previous)
    if not index or index < 0 then frames.raise("invalid key to 'next'") end
    repeat
      index = index + 1
      local value = proxy:get(index)
      if value ~= nil then return index, value end
    until index <= 0 or index >= proxy:length()
    return nil
  end
  local keys, places = state.keys, state.places
  if previous == nil or not (places and places[previous]) then
    keys, places = proxy:keys(previous), {}
    for place = 1, #keys do places[keys[place]] = place end
    state.keys, state.places = keys, places
  end
  for place = (places[previous] or 0) + 1, #keys do
    local value = proxy:get(keys[place])
    if value ~= nil then return keys[place], value end
  end
  return nil
end

--- Returns whether `t` is a view of a list, which `splice` and `reorder` change in one step.
function views.is_list(t)
  local state = live[t] and state_of(t)
  return state and state.kind == "list"
end

--- Returns the proxy of another mod's table, if `t` is one. Its own mod moves its items.
function views.shared_proxy(t)
  local state = live[t]
  return state and state.kind == "shared" and state.proxy
end

--- Replaces `count` items from `first` on with the first `n` of `values`.
function views.splice(view, first, count, values, n)
  local state, items = live[view], shapes.with_length({}, n)
  for i = 1, n do items[i] = as_item(values[i]) end
  state.proxy:splice(first, count, items)
  for i = 1, n do adopt_item(state, first + i - 1, values[i]) end
end

function views.reorder(view, order) live[view].proxy:reorder(order) end

return views
