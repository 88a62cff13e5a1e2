-- What a table was in Python, where its contents alone do not say.

local shapes = {
  live = setmetatable({}, { __mode = "k" }), -- A live view -> its state.
  read_only = setmetatable({}, { __mode = "k" }), -- A read-only table -> its contents.
  kind = setmetatable({}, { __mode = "k" }), -- A table -> "list" or "mapping", if ambiguous.
  length = setmetatable({}, { __mode = "k" }), -- A list that held None -> its length.
  nil_keys = setmetatable({}, { __mode = "k" }), -- A mapping -> its keys that held None.
  sent_as = setmetatable({}, { __mode = "k" }), -- A tuple or a set -> its tag and first items.
  TAG_NAMES = { u = "tuple", e = "set", E = "frozenset" },
  records = {}, -- The metatables of records' contents.
  hidden = setmetatable({}, { __mode = "k" }), -- The metatables of the tables that count as plain.
}

local length, read_only = shapes.length, shapes.read_only
local next, rawget, rawset = next, rawget, rawset
local raw_getmetatable, raw_setmetatable = debug.getmetatable, debug.setmetatable

--- Marks a metatable as the host's: a mod cannot see it, and may replace it.
function shapes.hide(metatable)
  metatable.__metatable, shapes.hidden[metatable] = false, true
  return metatable
end

function shapes.length_of(t)
  local n = length[t] or 0
  while rawget(t, n + 1) ~= nil do n = n + 1 end
  return n
end

local WITH_LENGTH = shapes.hide { __len = shapes.length_of }

--- Makes `#t` at least `n`, whatever nils are in it.
function shapes.with_length(t, n)
  length[t] = n
  return raw_setmetatable(t, WITH_LENGTH)
end

local named = setmetatable({}, { __mode = "v" })

--- Lets a list's items be used by name too. `names` are separated by commas.
function shapes.with_names(t, names)
  local metatable = named[names]
  if not metatable then
    local index, count = {}, 0
    for name in string.gmatch(names, "[^,]+") do count, index[name] = count + 1, count + 1 end
    metatable = shapes.hide {
      item_names = names,
      __len = function() return count end,
      __index = function(self, key) return index[key] and rawget(self, index[key]) end,
      __newindex = function(self, key, value) rawset(self, index[key] or key, value) end,
    }
    named[names] = metatable
  end
  return raw_setmetatable(t, metatable)
end

--- Notes that a list of `n` items stands for a tuple or a set, for as long as it is unchanged.
function shapes.with_tag(t, n, tag)
  local items = { n = n, tag = tag }
  for i = 1, n do items[i] = rawget(t, i) end
  shapes.sent_as[t] = items
  return t
end

--- Returns the tag of a list of `n` items, if it has one.
function shapes.tag_of(t, n)
  local items = shapes.sent_as[t]
  if not items or items.n ~= n then return nil end
  for i = 1, n do
    if not rawequal(items[i], rawget(t, i)) then return nil end
  end
  return items.tag
end

--- Returns the record type of a read-only table, if it has one.
function shapes.record_of(t)
  local metatable = raw_getmetatable(read_only[t])
  return metatable and metatable.names and metatable
end

--- Gives the empty table `to` the contents and the shape of `from`.
function shapes.transfer(from, to)
  for key, value in next, from do rawset(to, key, value) end
  local metatable = raw_getmetatable(from)
  raw_setmetatable(to, shapes.hidden[metatable] and metatable or nil)
  shapes.kind[to], length[to], shapes.nil_keys[to] =
    shapes.kind[from], length[from], shapes.nil_keys[from]
  shapes.sent_as[to] = shapes.sent_as[from]
end

return shapes
