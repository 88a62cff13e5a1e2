-- The mod's running calls, in all its coroutines.

local calls = require "bridge.calls"
local frames = require "frames"
local protected = require "sandbox.protected"

local getinfo, getlocal, running = debug.getinfo, debug.getlocal, coroutine.running
local HANDS_OVER = { [coroutine.resume] = true, [coroutine.close] = true, [coroutine.yield] = true }
local MOST_LEVELS = 1000

local stack = {
  frames = {}, -- Each one's thread, level and file, by its number.
  failed = nil, -- The coroutine whose error is being reported.
}

--- Returns how many frames there are from `level` outwards. In the running thread, 1 is this one.
function stack.depth(thread, level)
  local low, high = 0, 1 -- Each `getinfo` takes as long as its level, so a scan would be quadratic.
  while getinfo(thread, level + high - 1, "") do low, high = high, high * 2 end
  while high - low > 1 do
    local middle = (low + high) // 2
    if getinfo(thread, level + middle - 1, "") then low = middle else high = middle end
  end
  return low
end

--- Returns the depth of the outermost of the mod's frames.
function stack.least_depth(thread)
  local levels = stack.depth(thread, 0)
  for depth = 1, levels do
    if frames.is_mod_code(getinfo(thread, levels - depth, "S")) then return depth end
  end
end

local function is_under_way(thread)
  local state = coroutine.status(thread)
  return state == "normal" or state == "suspended" and protected.belongs_to_host(thread)
end

-- Returns the coroutine that a frame of the host's is running, or waiting for. It is found among
-- the caller's locals, since lupa clears a C function's arguments when Python calls Lua again.
local function run_by(thread, level)
  local info, caller = getinfo(thread, level, "f"), getinfo(thread, level + 1, "S")
  if not (info and HANDS_OVER[info.func] and caller and not frames.is_mod_code(caller)) then return end
  for index = 1, math.maxinteger do
    local name, value = getlocal(thread, level + 1, index)
    if not name then return nil end
    if type(value) == "thread" and value ~= thread and is_under_way(value) then return value end
  end
end

local function describe(thread)
  local found = { catches = protected.catches(thread), has_caller = calls.workers[thread] ~= true }
  for level = 0, MOST_LEVELS do
    local info = getinfo(thread, level, "Sln")
    if not info then break end
    if frames.is_mod_code(info) and string.sub(info.source, 1, 1) == "@" then
      local file = string.sub(info.source, 2)
      table.insert(stack.frames, { thread = thread, level = level, file = file })
      local name = info.what == "main" and "main chunk" or info.name ~= "?" and info.name or ""
      table.insert(found, { #stack.frames, file, info.currentline, name, info.linedefined })
    end
  end
  return found
end

local function chain_from(thread)
  local chain = {}
  while thread do
    table.insert(chain, 1, describe(thread))
    thread = run_by(thread, 0)
  end
  return chain
end

--- Returns the coroutines of each of the host's running calls into the mod, or of the one that is
--- waiting under this number. All lists begin innermost.
function stack.read(waiting)
  if waiting then return { chain_from(calls.waiting_worker(waiting)) } end
  local entries, main = {}, running()
  if calls.workers[stack.failed] then entries[1] = {} end
  for level = 1, stack.depth(main, 0) do
    local thread = run_by(main, level)
    if thread then table.insert(entries, chain_from(thread)) end
  end
  if stack.failed then table.insert(entries[1], 1, describe(stack.failed)) end
  return entries
end

return stack
