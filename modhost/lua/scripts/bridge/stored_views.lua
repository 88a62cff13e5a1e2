-- Copies the views that a mod puts in its storage, which must not change with the game.
--
-- Storage is made of plain tables, so only a new key at its top can be seen as it is written. For
-- the rest it is searched, nearest tables first, in each call that reads a view.

local registry = require "bridge.registry"
local shapes = require "bridge.shapes"

local live, read_only, handles = shapes.live, shapes.read_only, registry.handles
local type, next, rawget, rawset, rawequal = type, next, rawget, rawset, rawequal

local MAX_ENTRIES = 5000 -- Looked at in one search.
local MAX_SEARCHES = 8 -- In the middle of one call. Another follows at its end.
local RECENT_TABLES = 16 -- Of `mod:data`, which are searched too.

local stored_views = {
  are_possible = false, -- Whether a view may have been stored since the last search.
  search_at_end = false,
}

local holder, searches = {}, 0
local recent, last_recent = setmetatable({}, { __mode = "v" }), 0
local seen = setmetatable({}, { __mode = "k" })

local function copy_of(view)
  if live[view] then
    stored_views.are_possible = false -- Or asking for the copy would start another search.
    return live[view].proxy:as_value()
  end
  local copy = {}
  shapes.transfer(read_only[view], copy)
  return copy
end

local function is_view(value)
  return read_only[value] or live[value] and live[value].kind ~= "shared"
end

-- The view `in_use` is about to be read or written, so it becomes the copy itself.
local function search(top, in_use)
  local found, at, entries = { top }, 1, 0
  seen[top] = true
  while found[at] and entries < MAX_ENTRIES do
    local t = found[at]
    for key, value in next, t do
      if type(value) == "table" and not seen[value] and not handles[value] then
        if is_view(value) then
          local copy = copy_of(value)
          if rawequal(value, in_use) then
            live[value], read_only[value] = nil, nil
            shapes.transfer(copy, value)
          else
            value = copy
            rawset(t, key, copy)
          end
        end
        found[#found + 1], seen[value] = value, true
      end
      entries = entries + 1
      if entries >= MAX_ENTRIES then break end
    end
    at = at + 1
  end
end

local function search_storage(in_use)
  stored_views.are_possible = false
  for t in next, seen do seen[t] = nil end
  local storage = rawget(holder, "storage")
  if is_view(storage) then
    storage = copy_of(storage)
    rawset(holder, "storage", storage)
  end
  if type(storage) == "table" then search(storage, in_use) end
  local persistent = rawget(holder, "persistent")
  if type(persistent) == "table" and not (live[persistent] or seen[persistent]) then
    search(persistent, in_use)
  end
  for i = 1, RECENT_TABLES do
    if recent[i] and not seen[recent[i]] then search(recent[i], in_use) end
  end
end

--- Notes one of `mod:data`'s tables that the mod is about to use, and returns it.
function stored_views.note_data(t)
  if recent[last_recent] ~= t then
    last_recent = last_recent % RECENT_TABLES + 1
    recent[last_recent] = t
  end
  return t
end

function stored_views.note_view()
  stored_views.are_possible, stored_views.search_at_end = searches < MAX_SEARCHES, true
end

--- Searches before something that could change a view's container.
function stored_views.copy(in_use)
  searches = searches + 1
  search_storage(in_use)
  stored_views.search_at_end = true
end

local unsettled = {}

--- Notes a `{}` of no declared type, which becomes a list if the call fills it as one.
function stored_views.settle_at_end(proxy)
  unsettled[#unsettled + 1], stored_views.search_at_end = proxy, true
end

--- Searches when a call ends or waits.
function stored_views.finish()
  while unsettled[1] do table.remove(unsettled):settle() end
  search_storage()
  stored_views.search_at_end, searches = false, 0
end

function stored_views.is_stored(t) return seen[t] end

local STORAGE = shapes.hide {
  __newindex = function(storage, key, value)
    if type(value) == "table" and (next(live) or next(read_only)) then
      local box, were_possible = { value }, stored_views.are_possible
      search(box)
      value, stored_views.are_possible = box[1], were_possible
    end
    rawset(storage, key, value)
  end,
}

--- Returns `mod.storage`, unless the mod has replaced it with what is not a table.
function stored_views.storage()
  local storage = rawget(holder, "storage")
  if type(storage) == "table" and not handles[storage] then return storage end
end

--- Gives the mod an empty storage, and returns it.
function stored_views.new_storage()
  local storage = setmetatable({}, STORAGE)
  rawset(holder, "storage", storage)
  return storage
end

--- Begins to watch `mod`, which gets an empty storage.
function stored_views.attach(mod)
  holder = mod
  stored_views.new_storage()
end

return stored_views
