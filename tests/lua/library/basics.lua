-- Cases for the basic functions, math.random and coroutines.

local kit = require "kit"

local pick, integer, one_in, spoil = kit.pick, kit.integer, kit.one_in, kit.spoil

local ERRORS = table.pack("text", "", 7, nil, false, kit.label("thrown", {}))

local function global(name, ...) return kit.call("_G", name, ...) end

local cases = {}

function cases.random()
  local bounds = { 0, 1, -1, 6, 100, 3.0, 1 << 40, math.maxinteger, math.mininteger }
  math.randomseed(integer(0, 99))
  local seed, more = spoil(pick(bounds), pick(bounds))
  kit.record(kit.call("math", "randomseed", seed, more))
  for _ = 1, 4 do
    local arguments = { pick(bounds), pick(bounds) }
    kit.record(kit.call("math", "random", spoil(table.unpack(arguments, 1, integer(0, 2)))))
  end
end

local function visit(name, ...)
  local ok, step, state, first = global(name, ...)
  if not ok or type(step) ~= "function" or type(state) ~= "table" then
    return kit.record(ok, step, state, first)
  end
  local seen = {}
  for key, value in step, state, first do
    seen[#seen + 1] = kit.show(key, value)
    if #seen == 20 then break end
    if name == "pairs" and #seen % 2 == 0 then rawset(state, key, nil) end
  end
  table.sort(seen)
  kit.record(first, table.concat(seen))
end

function cases.iteration()
  local t = {}
  for _ = 1, integer(0, 8) do
    t[pick { 1, 2, 3, 4, -1, 2.5, "a", "b", true, false, t }] = 1
  end
  if one_in(3) then
    setmetatable(t, {
      __index = function(_, key) return key < 6 and key or nil end,
      __pairs = pick {
        function(self) return ipairs { kit.show(self) } end,
        function() end,
        5,
        false,
      },
    })
  end
  visit(pick { "pairs", "ipairs" }, spoil(t))
end

function cases.setmetatable()
  local t =
    kit.label("t", setmetatable({}, pick { {}, { __metatable = false }, { __metatable = 1 } }))
  local metatable = kit.label("new", pick { {}, { __gc = true }, { __mode = "k" } })
  kit.record(global("setmetatable", spoil(t, not one_in(4) and metatable or nil)))
  kit.record(getmetatable(t), metatable.__gc)
end

local SOURCES = {
  "return 1, ...",
  "return x",
  "x = = 1",
  "error('e')",
  "",
  "return 'a\n",
  "goto a",
  "return _ENV == nil",
  "local t <const> = 1 t = 2",
  "\n\nreturn #5",
  ("x = 1 "):rep(900) .. "?",
}

function cases.load()
  local source = pick(SOURCES)
  if one_in(3) then
    local pieces = { source:sub(1, 3), source:sub(4), pick { "", " ", 1, true, {} } }
    local fails = one_in(6)
    source = function() return fails and error("from the reader") or table.remove(pieces, 1) end
  end
  local name = pick(table.pack(nil, "=name", "@file.lua", "text"))
  local ok, chunk, problem =
    global("load", spoil(source, name, pick { "t", "bt", "b", "" }, { x = 5 }))
  kit.record(ok, chunk, problem)
  if ok and chunk then kit.record(pcall(chunk, 2)) end
end

local function body(...)
  kit.event(...)
  if one_in(2) then error(pick(ERRORS), integer(0, 2)) end
  return nil, ...
end

function cases.protected_calls()
  local callee = pick { body, body, setmetatable({}, { __call = body }), assert, string.rep }
  kit.record(global("pcall", spoil(callee, pick(ERRORS), nil)))
  local handler = pick { function(...) return kit.show(...), 2 end, function() end, type }
  kit.record(global("xpcall", spoil(callee, handler, pick(ERRORS))))
end

function cases.coroutines()
  local threads, wrapped, depth = {}, {}, 0
  local function use(name, ...) kit.record(kit.call("coroutine", name, ...)) end
  local function act()
    depth = depth + 1
    local action =
      pick { "resume", "resume", "status", "close", "isyieldable", "yield", "call", "who" }
    if action == "call" then
      kit.record(pcall(function() return nil, pick(wrapped)(depth) end))
    elseif action == "who" then
      local thread, is_main = coroutine.running()
      kit.record(thread, is_main, coroutine.isyieldable(), coroutine.status(thread))
    else
      use(action, spoil(pick(threads), depth))
    end
  end
  local function run(...)
    local _ <close> = setmetatable({}, {
      __close = function(_, err)
        kit.event("closed", err)
        if one_in(5) then error(pick(ERRORS)) end
      end,
    })
    for _ = 1, 3 do
      act()
    end
    return body(coroutine.yield(...))
  end
  for i = 1, 3 do
    threads[i], wrapped[i] = kit.label("co" .. i, coroutine.create(run)), coroutine.wrap(run)
  end
  use(pick { "create", "wrap" }, spoil(run))
  for _ = 1, 10 do
    act()
  end
end

return cases
