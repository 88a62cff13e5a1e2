-- Seeded choices and a transcript. The same files run as a mod and in stock Lua.

local kit = {}

local state, lines, events, labels = 0, {}, {}, {}

function kit.integer(low, high)
  state = state * 6364136223846793005 + 1442695040888963407
  return low + (state >> 33) % (high - low + 1)
end

function kit.one_in(count) return kit.integer(1, count) == 1 end

function kit.pick(list) return list[kit.integer(1, list.n or #list)] end

function kit.text(pieces, most)
  local text = ""
  for _ = 1, kit.integer(0, most) do
    text = text .. kit.pick(pieces)
  end
  return text
end

function kit.label(name, value)
  labels[value] = name
  return value
end

function kit.show(...)
  local values, text = table.pack(...), ""
  for i = 1, values.n do
    local value, kind = values[i], type(values[i])
    if kind == "string" then
      value = string.format("%q", value)
    elseif kind == "number" then
      value = string.format(math.type(value) == "float" and "%a" or "%d", value)
    elseif kind ~= "nil" and kind ~= "boolean" then
      value = labels[value] or kind
    end
    text = text .. " " .. tostring(value)
  end
  return text
end

--- Notes what happened during a call, such as a metamethod firing.
function kit.event(...) events[#events + 1] = kit.show(...) end

function kit.record(...)
  lines[#lines + 1] = table.concat(events, ";") .. " =>" .. kit.show(...)
  events = {}
end

local function all(...) return ... end

-- None is a tail call, which would leave no line to blame in the sandbox.
local WAYS = {
  "return pcall(function(...) return all(LIBRARY.NAME(...)) end, ...)",
  "return pcall(LIBRARY.NAME, ...)",
  "local alias = LIBRARY.NAME return pcall(function(...) return all(alias(...)) end, ...)",
  "return pcall(function(self, ...) return all(self:NAME(...)) end, ...)",
}
local callers = {}

--- Calls a library function by field, through pcall, by another name or as a method.
function kit.call(library, name, ...)
  local way = kit.integer(1, library == "string" and type((...)) == "string" and 4 or 3)
  local key = library .. name .. way
  if not callers[key] then
    local source = WAYS[way]:gsub("%u+", { LIBRARY = library, NAME = name })
    callers[key] = load("local all = ... return function(...) " .. source .. " end", "=call")(all)
  end
  kit.event(name, way, ...)
  return callers[key](...)
end

local function odd_value()
  return kit.pick(
    table.pack(
      nil,
      true,
      false,
      0,
      -1,
      2,
      2.0,
      1.5,
      "2",
      "0x2",
      "1.5",
      "x",
      "",
      2 ^ 63,
      math.huge,
      {},
      all,
      setmetatable({}, { __name = "Thing" })
    )
  )
end

--- The arguments, now and then with one wrong, missing or too many.
function kit.spoil(...)
  local values = table.pack(...)
  if kit.one_in(5) then
    local position = kit.integer(1, values.n + 1)
    values[position] = odd_value()
    values.n = kit.one_in(4) and position - 1 or math.max(values.n, position)
  end
  return table.unpack(values, 1, values.n)
end

--- `question` is "MODULE CASE SEED COUNT". The transcript has its lines apart by zero bytes.
function kit.run(question)
  local module, case, seed, count = question:match "(%S+) (%S+) (%d+) (%d+)"
  state, lines, events, labels = tonumber(seed), {}, {}, setmetatable({}, { __mode = "k" })
  for _ = 1, tonumber(count) do
    require(module)[case]()
  end
  local function escape(character) return "\\" .. character:byte() end
  for i = 1, #lines do
    lines[i] = lines[i]:gsub("[\128-\255]", escape)
  end
  return table.concat(lines, "\0")
end

return kit
