-- Distinguishes the mod's stack frames from the host's, so that errors show only the mod's.
--
-- Host scripts never call a method on a string, or `tostring` outside a metered coroutine:
-- the mod owns the string metatable.

local getinfo, running = debug.getinfo, coroutine.running
local concat, sub = table.concat, string.sub

local frames = {}

local HOST = "=?" -- The source of stripped bytecode, which only the host can load.
local SHOWN, SEARCHED, LONGEST_NAME = 20, 200, 500
local WITH_LOCALS, LOCALS_SHOWN, LOCAL_LENGTH = 6, 12, 160

function frames.is_mod_code(info) return info.what ~= "C" and info.source ~= HOST end

--- Returns `getinfo`'s `fields` of the mod's frame at `level` in `thread`. Level 1 is innermost.
function frames.at(thread, level, fields)
  for depth = 0, SEARCHED do
    local info = getinfo(thread, depth, fields)
    if not info then return nil end
    if frames.is_mod_code(info) then
      level = level - 1
      if level <= 0 then return info end
    end
  end
end

--- Raises `message` at the mod's line that called into the host.
function frames.raise(message)
  local info = frames.at(running(), 1, "Sl")
  error(info and info.short_src .. ":" .. info.currentline .. ": " .. message or message, 0)
end

--- Returns a frame's file, as the mod names it, and its line.
function frames.location(info, line)
  local is_file = sub(info.source, 1, 1) == "@"
  return (is_file and sub(info.source, 2, LONGEST_NAME) or info.short_src) .. ":" .. line
end

local function title(info)
  if info.what == "main" then return "main chunk" end
  if info.name and info.name ~= "?" then
    return "function '" .. sub(info.name, 1, LONGEST_NAME) .. "'"
  end
  return "function <" .. info.short_src .. ":" .. info.linedefined .. ">"
end

local function add_locals(lines, thread, level, describe)
  local count = 0
  for index = 1, SEARCHED do
    local name, value = debug.getlocal(thread, level, index)
    if not name or count == LOCALS_SHOWN then return end
    if sub(name, 1, 1) ~= "(" and name ~= "_" then
      count = count + 1
      lines[#lines + 1] = sub("    " .. name .. " = " .. describe(value, 0), 1, LOCAL_LENGTH)
    end
  end
end

--- Returns the mod's frames in `thread`, one per line, innermost first, without the first `skip`.
--- With `describe`, the locals follow each of the innermost.
function frames.traceback(thread, skip, indent, describe)
  local lines, count = {}, 0
  for level = 0, SEARCHED do
    local info = getinfo(thread, level, "Sln")
    if not info then break end
    if count == SHOWN then
      lines[#lines + 1] = indent .. "..."
      break
    end
    if frames.is_mod_code(info) then
      skip = skip - 1
      local location = skip < 0 and frames.location(info, info.currentline)
      if location then
        count, lines[#lines + 1] = count + 1, indent .. location .. ": in " .. title(info)
        if describe and count <= WITH_LOCALS then add_locals(lines, thread, level, describe) end
      end
    end
  end
  return concat(lines, "\n")
end

return frames
