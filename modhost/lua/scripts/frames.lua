-- Distinguishes the mod's stack frames from the host's, so that errors show only the mod's.
--
-- Host scripts never call a method on a string, or `tostring` outside a metered coroutine:
-- the mod owns the string metatable.

local getinfo, running = debug.getinfo, coroutine.running
local concat, sub = table.concat, string.sub

local frames = {}

local HOST = "=?" -- The source of stripped bytecode, which only the host can load.
local SHOWN, SEARCHED, LONGEST_NAME = 20, 200, 500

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

--- Returns the mod's frames in `thread`, one per line, innermost first, without the first `skip`.
function frames.traceback(thread, skip, indent)
  local lines = {}
  for level = 0, SEARCHED do
    local info = getinfo(thread, level, "Sln")
    if not info then break end
    if #lines == SHOWN then
      lines[#lines + 1] = indent .. "..."
      break
    end
    if frames.is_mod_code(info) then
      skip = skip - 1
      local location = skip < 0 and frames.location(info, info.currentline)
      if location then lines[#lines + 1] = indent .. location .. ": in " .. title(info) end
    end
  end
  return concat(lines, "\n")
end

return frames
