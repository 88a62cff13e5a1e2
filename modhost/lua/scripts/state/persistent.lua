-- `mod.persistent`, and where its tables are, so that a save can name one and not copy it.

local iteration = require "stdlib.iteration"
local registry = require "bridge.registry"
local shapes = require "bridge.shapes"
local stored_views = require "bridge.stored_views"

local type, next, rawget = type, next, rawget

local persistent = {}

local IS_KEY = { string = true, number = true, boolean = true }
local holder

local function is_table(value)
  return type(value) == "table" and not registry.handles[value] and not shapes.live[value]
end

--- Returns `mod.persistent`, unless the mod has replaced it with what is not a table.
function persistent.root()
  local root = holder and rawget(holder, "persistent")
  if is_table(root) then return root end
end

function persistent.set_root(root) rawset(holder, "persistent", root) end

--- Gives `mod` an empty table.
function persistent.attach(mod)
  holder = mod
  persistent.set_root {}
end

local function has_tables(t)
  for _, item in next, t do
    if type(item) == "table" then return true end
  end
end

--- Returns the place of each table in it: that table's `parent` and `key`, which the root lacks.
function persistent.places()
  local root, storage = persistent.root(), stored_views.storage()
  if not root or rawequal(root, storage) then return {} end
  local places, pending = { [root] = {} }, { root }
  for _, t in ipairs(pending) do
    -- In order, so that a table in two places is always named by the same one.
    for _, key in ipairs(has_tables(t) and iteration.ordered_keys(t) or {}) do
      local item = rawget(t, key)
      if IS_KEY[type(key)] and is_table(item) and not places[item] and not rawequal(item, storage) then
        places[item], pending[#pending + 1] = { parent = places[t], key = key }, item
      end
    end
  end
  return places
end

--- Returns the keys that lead from the root to a place.
function persistent.path_of(place)
  local reversed, path = {}, {}
  while place.parent do reversed[#reversed + 1], place = place.key, place.parent end
  for i = #reversed, 1, -1 do path[#path + 1] = reversed[i] end
  return path
end

--- Returns the table that these keys lead to, if there is one.
function persistent.at(path)
  local found = persistent.root()
  for _, key in ipairs(path) do found = is_table(found) and rawget(found, key) end
  return is_table(found) and found
end

return persistent
