-- Tells the mod's stack frames from the host's, so that errors show only the mod's.
--
-- Host scripts never call a method on a string, or `tostring` outside a metered coroutine:
-- the mod owns the string metatable.

local getinfo, running = debug.getinfo, coroutine.running
local concat, sub = table.concat, string.sub

local frames = {}

local HOST = "=?" -- The source of stripped bytecode, which only the host can load.
local SHOWN, SEARCHED, LONGEST_NAME = 20, 200, 500

local function is_mods(info)
  return info.what ~= "C" and info.source ~= HOST
end

--- The innermost frame of the mod's own code in `thread`, if any.
function frames.innermost(thread)
  for level = 0, SEARCHED do
    local info = getinfo(thread, level, "Sl")
    if not info then return nil end
    if is_mods(info) then return info end
  end
end

--- Raises `message` at the mod's line that called into the host.
function frames.raise(message)
  local info = frames.innermost((running()))
  error(info and info.short_src .. ":" .. info.currentline .. ": " .. message or message, 0)
end

--- A frame's file, as the mod names it, and its line.
function frames.place(info, line)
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

--- The mod's frames in `thread`, one a line, innermost first, less the first `skip`.
function frames.traceback(thread, skip, indent)
  local lines = {}
  for level = 0, SEARCHED do
    local info = getinfo(thread, level, "Sln")
    if not info then break end
    if #lines == SHOWN then
      lines[#lines + 1] = indent .. "..."
      break
    end
    if is_mods(info) then
      skip = skip - 1
      if skip < 0 then
        lines[#lines + 1] = indent .. frames.place(info, info.currentline) .. ": in " .. title(info)
      end
    end
  end
  return concat(lines, "\n")
end

--- The mod's frame at `level` of the running coroutine, with nothing of its function.
function frames.describe(level)
  for at = 0, SEARCHED do
    local info = getinfo(at, "Sln")
    if not info then return nil end
    if is_mods(info) then
      level = level - 1
      if level <= 0 then return info end
    end
  end
end

return frames
