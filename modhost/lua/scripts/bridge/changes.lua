-- What an export changes in the copies of its caller's tables. changes.py is the other end.
--
-- Both ends number a call's tables as they cross. A change is such a number, a key and a value.

local shapes = require "bridge.shapes"

local next, rawget, rawset, rawequal, live = next, rawget, rawset, rawequal, shapes.live

local changes = {}

--- Returns a shallow copy of each table.
function changes.snapshot(tables)
  local copies = {}
  for number = 1, #tables do
    local copy = {}
    for key, value in next, tables[number] do copy[key] = value end
    copies[number] = copy
  end
  return copies
end

--- Adds the changes since the snapshot to the `n` items of `list`, and returns its new length.
function changes.collect(list, n, tables, snapshot)
  for number = 1, #snapshot do
    local t, before = tables[number], snapshot[number]
    if not live[t] then -- One that was written into a game's field has been emptied.
      for key, value in next, t do
        if not rawequal(before[key], value) then
          list[n + 1], list[n + 2], list[n + 3], n = number, key, value, n + 3
        end
      end
      for key in next, before do
        if rawget(t, key) == nil then list[n + 1], list[n + 2], n = number, key, n + 3 end
      end
    end
  end
  return n
end

--- Makes the changes in a reply of `n` items, and returns its results.
function changes.apply(reply, n, tables)
  local count = reply[1]
  for at = count + 2, n, 3 do
    local t = tables[reply[at]]
    if not live[t] then rawset(t, reply[at + 1], reply[at + 2]) end
    if reply[at + 2] == nil then shapes.length[t] = shapes.length[t] and 0 end
  end
  return table.unpack(reply, 2, count + 1)
end

return changes
