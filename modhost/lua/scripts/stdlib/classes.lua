-- The native pattern functions, with the character classes of the C locale.
--
-- Lua asks the C library what a letter is, and Python sets that library's locale as it starts.
-- Where the answers differ from the C locale's, each class is written out as ranges.

local find, match, gmatch, gsub = string.find, string.match, string.gmatch, string.gsub
local sub = string.sub

local classes = { find = find, match = match, gmatch = gmatch, gsub = gsub }

local HIGH_BYTES = "\z
  \x80\x81\x82\x83\x84\x85\x86\x87\x88\x89\x8a\x8b\x8c\x8d\x8e\x8f\z
  \x90\x91\x92\x93\x94\x95\x96\x97\x98\x99\x9a\x9b\x9c\x9d\x9e\x9f\z
  \xa0\xa1\xa2\xa3\xa4\xa5\xa6\xa7\xa8\xa9\xaa\xab\xac\xad\xae\xaf\z
  \xb0\xb1\xb2\xb3\xb4\xb5\xb6\xb7\xb8\xb9\xba\xbb\xbc\xbd\xbe\xbf\z
  \xc0\xc1\xc2\xc3\xc4\xc5\xc6\xc7\xc8\xc9\xca\xcb\xcc\xcd\xce\xcf\z
  \xd0\xd1\xd2\xd3\xd4\xd5\xd6\xd7\xd8\xd9\xda\xdb\xdc\xdd\xde\xdf\z
  \xe0\xe1\xe2\xe3\xe4\xe5\xe6\xe7\xe8\xe9\xea\xeb\xec\xed\xee\xef\z
  \xf0\xf1\xf2\xf3\xf4\xf5\xf6\xf7\xf8\xf9\xfa\xfb\xfc\xfd\xfe\xff"

-- Turkish changes the case of an ASCII letter to one that is not ASCII.
classes.are_native = not find(HIGH_BYTES, "[%g%c%s%w]")
  and string.upper("i") == "I"
  and string.lower("I") == "i"
if classes.are_native then return classes end

-- Only whole ranges, so that none joins with a hyphen beside it in a set.
local RANGES = {
  ["%a"] = "a-zA-Z", ["%A"] = "\0-@[-`{-\255",
  ["%c"] = "\0-\31\127-\127", ["%C"] = " -~\128-\255",
  ["%d"] = "0-9", ["%D"] = "\0-/:-\255",
  ["%g"] = "!-~", ["%G"] = "\0- \127-\255",
  ["%l"] = "a-z", ["%L"] = "\0-`{-\255",
  ["%p"] = "!-/:-@[-`{-~", ["%P"] = "\0- 0-9A-Za-z\127-\255",
  ["%s"] = " - \t-\r", ["%S"] = "!-\255\0-\8\14-\31",
  ["%u"] = "A-Z", ["%U"] = "\0-@[-\255",
  ["%w"] = "a-zA-Z0-9", ["%W"] = "\0-/:-@[-`{-\255",
  ["%x"] = "0-9A-Fa-f", ["%X"] = "\0-/:-@G-`g-\255",
}
local CACHE_ENTRIES, CACHED_LENGTH = 512, 200

-- Appends the set that opens at `at`, and returns the position after it.
local function append_set(pieces, pattern, at)
  local first = sub(pattern, at + 1, at + 1) == "^" and at + 2 or at + 1
  local close = first
  repeat
    close = close + (sub(pattern, close, close) == "%" and 2 or 1)
  until close > #pattern or sub(pattern, close, close) == "]"
  pieces[#pieces + 1], at = sub(pattern, at, first - 1), first
  while at < close do
    local is_range = sub(pattern, at + 1, at + 1) == "-" and at + 2 < close
    local length = sub(pattern, at, at) == "%" and 2 or is_range and 3 or 1
    local piece = sub(pattern, at, at + length - 1)
    pieces[#pieces + 1], at = RANGES[piece] or piece, at + length
  end
  pieces[#pieces + 1] = sub(pattern, at, close)
  return close + 1
end

local function write_out(pattern)
  local pieces, at = {}, 1
  while at <= #pattern do
    local piece = match(pattern, "^%%b..", at) or match(pattern, "^%%.?", at)
      or match(pattern, "^[^%%[]+", at)
    if piece then
      pieces[#pieces + 1], at = RANGES[piece] and "[" .. RANGES[piece] .. "]" or piece, at + #piece
    else
      at = append_set(pieces, pattern, at)
    end
  end
  return table.concat(pieces)
end

local cache, cached = {}, 0

local function portable(pattern)
  local written = write_out(pattern)
  if #pattern <= CACHED_LENGTH then
    if cached == CACHE_ENTRIES then cache, cached = {}, 0 end
    cache[pattern], cached = written, cached + 1
  end
  return written
end

function classes.find(subject, pattern, init, plain)
  return find(subject, plain and pattern or cache[pattern] or portable(pattern), init, plain)
end

for name, native in next, { match = match, gmatch = gmatch, gsub = gsub } do
  classes[name] = function(subject, pattern, ...)
    return native(subject, cache[pattern] or portable(pattern), ...)
  end
end

return classes
