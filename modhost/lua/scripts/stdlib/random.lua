-- math.random as stock Lua 5.4 has it (xoshiro256**), with a state that the host can save.

local checks = require "stdlib.checks"

local ult, math_type, select = math.ult, math.type, select

local random = {}

local s0, s1, s2, s3 = 0, 0, 0, 1

local function next_word()
  local a, b = s0, s1
  local c, d, mixed = s2 ~ a, s3 ~ b, b * 5
  s0, s1, s2, s3 = a ~ d, b ~ c, c ~ (b << 17), (d << 45) | (d >> 19)
  return ((mixed << 7) | (mixed >> 57)) * 9
end

-- Brings `word` into 0..span without bias, by drawing again while it is too large.
local function project(word, span)
  if span & (span + 1) == 0 then return word & span end
  local mask = span | span >> 1
  mask = mask | mask >> 2
  mask = mask | mask >> 4
  mask = mask | mask >> 8
  mask = mask | mask >> 16
  mask = mask | mask >> 32
  word = word & mask
  while ult(span, word) do
    word = next_word() & mask
  end
  return word
end

function random.random(...)
  local word, count, low, high = next_word(), select("#", ...), ...
  if count == 0 then return (word >> 11) * 0x1p-53 end
  if count > 2 then checks.fail("wrong number of arguments") end
  if math_type(low) ~= "integer" then low = checks.integer("math.random", 1, ...) end
  if count == 1 then
    if low == 0 then return word end
    low, high = 1, low
  elseif math_type(high) ~= "integer" then
    high = checks.integer("math.random", 2, ...)
  end
  if low > high then checks.bad_argument("math.random", 1, "interval is empty") end
  return project(word, high - low) + low
end

function random.randomseed(...)
  local first, second
  if select("#", ...) == 0 then
    first, second = next_word(), next_word() -- Stock Lua uses the time, which breaks replays.
  else
    first = checks.integer("math.randomseed", 1, ...)
    second = checks.optional(checks.integer, 0, "math.randomseed", 2, ...)
  end
  s0, s1, s2, s3 = first, 0xff, second, 0
  for _ = 1, 16 do
    next_word()
  end
  return first, second
end

function random.get_state() return string.pack("<i8i8i8i8", s0, s1, s2, s3) end

function random.set_state(bytes)
  s0, s1, s2, s3 = string.unpack("<i8i8i8i8", bytes)
end

return random
