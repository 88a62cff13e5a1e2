-- Cases for the table library.

local kit = require "kit"

local pick, integer, one_in = kit.pick, kit.integer, kit.one_in

local ITEMS = { "a", "b", "", 1, 2, 3, 2.5, 2.0, "10", "c", 7, 8, true, {} }
local LENGTHS = table.pack(nil, 0, -1, 2.0, 1.5, "2", "x", 9)

-- A table, bare or with metamethods that tell when they fire, and the table that has its items.
local function list(name, items, most)
  local store = {}
  for i = 1, integer(0, most or 6) do
    store[i] = pick(items)
  end
  if one_in(2) then return kit.label(name, store), store end
  local metatable = {
    __index = function(_, key)
      kit.event(name, "get", key, coroutine.isyieldable())
      return store[key]
    end,
    __newindex = function(_, key, value)
      kit.event(name, "set", key, value, coroutine.isyieldable())
      store[key] = value
    end,
    __len = function()
      kit.event(name, "len", coroutine.isyieldable())
      if one_in(8) then return pick(LENGTHS) end
      return #store
    end,
    __eq = function()
      kit.event(name, "eq", coroutine.isyieldable())
      return one_in(2)
    end,
  }
  if one_in(8) then
    metatable.__index, metatable.__newindex = store, store
  end
  if one_in(12) then metatable.__index = function() error("from __index", integer(1, 2)) end end
  return kit.label(name, setmetatable({}, metatable)), store
end

local function record(store, ...)
  local contents = {}
  for i = -2, 14 do
    contents[i + 3] = kit.show(store[i])
  end
  kit.event(table.concat(contents))
  kit.record(...)
end

local function position() return integer(-1, 8) end

local function maybe(value) return not one_in(2) and value or nil end

-- In a coroutine, where a metamethod could yield if the library let it.
local function call(name, ...) return coroutine.wrap(kit.call)("table", name, kit.spoil(...)) end

local cases = {}

function cases.insert()
  local t, store = list("t", ITEMS)
  if one_in(2) then return record(store, call("insert", t, pick(ITEMS))) end
  record(store, call("insert", t, position(), pick(ITEMS)))
end

function cases.remove()
  local t, store = list("t", ITEMS)
  record(store, call("remove", t, maybe(position())))
end

function cases.move()
  local source, store = list("source", ITEMS)
  local target, target_store = list("target", ITEMS)
  if one_in(2) then
    target, target_store = maybe(source), store
  end
  local first, last, to = position(), position(), position()
  if one_in(10) then
    first, last, to = pick { -1, 0 }, math.maxinteger, 1
  end
  if one_in(10) then
    first, last, to = 1, 3, math.maxinteger - integer(0, 3)
  end
  if last == math.maxinteger then
    return record(store, kit.call("table", "move", source, first, last, to))
  end
  record(target_store, call("move", source, first, last, to, target))
end

function cases.concat()
  local t, store = list("t", ITEMS)
  record(store, call("concat", t, maybe(pick { ",", 1 }), maybe(position()), maybe(position())))
end

function cases.unpack()
  local t, store = list("t", ITEMS)
  record(store, call("unpack", t, maybe(position()), maybe(position())))
  local edge = pick { math.mininteger, math.maxinteger - 2, 1, 1 << 40 }
  if edge > 1 << 40 then return record(store, kit.call("table", "unpack", t, edge, edge + 2)) end
  record(
    store,
    kit.call("table", "unpack", t, edge, edge + (one_in(30) and 1 << 21 or pick { 2, 1 << 33 }))
  )
end

local function ranked(rank)
  local metatable = { __lt = function(a, b) return a.rank < b.rank end }
  return kit.label("rank" .. rank, setmetatable({ rank = rank }, metatable))
end

local function watched(a, b)
  kit.event(a, b, coroutine.isyieldable())
  return a < b
end

local ORDERS = table.pack(
  nil,
  nil,
  nil,
  watched,
  watched,
  math.ult,
  function(a, b) return a >= b end,
  function() return one_in(2) end,
  function() error("from the order", 2) end
)

function cases.sort()
  local items = pick {
    { 1, 2, 3, 4, 5 },
    { "a", "b", "B", "" },
    { 1, 1.0, 0.0, -0.0, 2.5 },
    ITEMS,
    { ranked(1), ranked(1.0), ranked(2) },
    { 1.5, 0 / 0, 2.5 },
  }
  local t, store = list("t", items, 14)
  record(store, call("sort", t, pick(ORDERS)))
end

-- Long enough to be done a piece at a time.
function cases.long_lists()
  local t, size = {}, pick { 255, 257, 4096, 4098, 9000 }
  for i = 1, size do
    t[i] = integer(1, 1000)
  end
  table.insert(t, integer(1, 3), 0)
  kit.event(table.remove(t, integer(1, 3)), select("#", table.unpack(t)))
  table.move(t, integer(1, 9), size - 9, integer(1, 9))
  kit.event(table.concat(table.move(t, 2, size, 1, {}), ","))
  table.sort(t, maybe(function(a, b) return a > b end))
  kit.record(table.concat(t, ",", maybe(3)))
end

return cases
