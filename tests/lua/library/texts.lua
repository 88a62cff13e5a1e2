-- Cases for the string library.

local kit = require "kit"

local pick, integer, one_in = kit.pick, kit.integer, kit.one_in

local LETTERS = {
  "a",
  "a",
  "a",
  "b",
  "b",
  "ab",
  "A",
  "1",
  " ",
  "(",
  ")",
  "]",
  "-",
  "^",
  "%",
  ".",
  "$",
  "\0",
  "\n",
  "\xff",
}
local CLASSES = {
  "a",
  "a",
  "b",
  ".",
  ".",
  "%a",
  "%A",
  "%d",
  "%s",
  "%S",
  "%w",
  "%p",
  "%l",
  "%u",
  "%c",
  "%x",
  "%g",
  "%z",
  "%.",
  "%%",
  "%(",
  "[ab]",
  "[^a]",
  "[a-c]",
  "[%d%s]",
  "[]]",
  "[^]]",
  "[a-]",
  "[%]a]",
  "[%a-z]",
  "\0",
  "\xff",
  " ",
}
local REPEATS = { "", "", "", "*", "+", "-", "?" }
local SPECIALS = { "()", "%b()", "%bab", "%baa", "%f[%w]", "%f[^a]", "%f[%z]", "%1", "%1", "%2" }
local NOISE = { "(", ")", "[", "]", "[^", "%", "%b", "%f", "%0", "^", "$", "*", "+", "-", "?", "a" }
local TEMPLATES = { "x", "x", "-", "%0", "%1", "%1", "%2", "%%", "%%", "%", "%a", "\0" }
local VALUES = table.pack("x", "", "%1", 7, 1.5, false, nil, nil, "y", "z", "x", true, {})
local INITS =
  table.pack(nil, nil, nil, nil, 1, 2, 3, 0, -1, -3, 9, 40, math.mininteger, math.maxinteger)

local function items(depth)
  local text = ""
  for _ = 1, integer(depth == 0 and 1 or 0, 3) do
    if one_in(16) then
      text = text .. pick(NOISE)
    elseif one_in(8) then
      text = text .. pick(SPECIALS)
    elseif depth < 2 and one_in(4) then
      text = text .. "(" .. items(depth + 1) .. ")"
    else
      text = text .. pick(CLASSES) .. pick(REPEATS)
    end
  end
  return text
end

local function plain_pattern(padding)
  local body = one_in(12) and kit.text(NOISE, 6) or items(0)
  body = one_in(2) and body .. padding or padding .. body
  return (one_in(5) and "^" or "") .. body .. (one_in(6) and "$" or "")
end

local function replacement()
  local function answer(...)
    kit.event(coroutine.isyieldable(), ...)
    if one_in(40) then error("from the callback", integer(0, 2)) end
    return pick(VALUES)
  end
  return pick {
    answer,
    setmetatable({ a = "A" }, { __index = answer }),
    kit.text(TEMPLATES, 3),
    kit.text(TEMPLATES, 2),
  }
end

local function try(subject, pattern)
  kit.record(kit.call("string", "find", kit.spoil(subject, pattern, pick(INITS), one_in(8))))
  kit.record(kit.call("string", "match", kit.spoil(subject, pattern, pick(INITS))))
  local most = one_in(4) and integer(-1, 3) or nil
  kit.record(kit.call("string", "gsub", kit.spoil(subject, pattern, replacement(), most)))
  local ok, step = kit.call("string", "gmatch", kit.spoil(subject, pattern, pick(INITS)))
  kit.event(pcall(function()
    if not ok then return end
    for a, b, c in step do
      kit.event(a, b, c)
    end
    kit.event(step())
  end))
  kit.record(ok, step)
end

local function subject()
  return kit.text(LETTERS, 12) .. (one_in(6) and ("a"):rep(12) .. "b" or "")
end

local cases = {}

function cases.short_patterns()
  local pattern = plain_pattern ""
  for _ = 1, 2 do
    try(subject(), pattern)
  end
end

-- No native call gets a pattern of so many items, though these match nothing.
function cases.budgeted_patterns() try(subject(), plain_pattern(("\1?"):rep(101))) end

function cases.long_subjects()
  try(
    subject():rep(integer(2, 12)),
    pick(CLASSES) .. pick(REPEATS) .. pick(CLASSES) .. pick(REPEATS)
  )
end

function cases.pattern_limits()
  local unit = pick { "a?", "a-", "(a)", "()", "a*b" }
  local count = pick { 31, 32, 33, 99, 100, 101, 198, 199, 200, 201 }
  local subject = (unit == "a*b" and "ab" or "a"):rep(250)
  kit.record(kit.call("string", "find", subject, pick { "", "()", "(a)" } .. unit:rep(count)))
end

function cases.long_plain_search()
  local text = ("ab"):rep(20000) .. pick { "c", "" }
  local subject = ("x"):rep(40000) .. ("ab"):rep(20000 + integer(-1, 3)) .. "c"
  kit.record(subject:find(text, pick(INITS), true))
end

function cases.rep()
  local count = pick { -1, 0, 1, 2, 3, 1200 }
  kit.record(
    kit.call("string", "rep", kit.spoil(kit.text(LETTERS, 2), count, kit.text(LETTERS, 1)))
  )
  kit.record(kit.call("string", "rep", "abc", pick { math.maxinteger, 1 << 62, math.mininteger }))
end

return cases
